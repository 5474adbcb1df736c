"""Validates, optimizes and specializes SPIR-V in memory.

Each function releases the GIL, so threads run them side by side. `flags` are those of the command
line, as a list or as one string. What the command would warn of becomes a `UserWarning`.
"""

import shlex
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from whittle import _native

__all__ = [
    "Error",
    "PreparedShader",
    "__version__",
    "optimize",
    "optimize_pipeline",
    "specialize",
    "validate",
]
__version__: str = _native.version()

_Bytes = bytes | bytearray | memoryview
_Constants = Mapping[Any, bool | int | float | str]


class Error(Exception):
    """A module, a flag or a constant is wrong. The message names the place and the cause."""


def optimize(data: _Bytes, flags: str | Iterable[str] = ()) -> bytes:
    """Validates the module and runs the flags on it. With no pass among them, -O runs."""
    return _unpack(*_native.specialize(_module(data), [], _flags(flags)))


def specialize(data: _Bytes, constants: _Constants, flags: str | Iterable[str] = ()) -> bytes:
    """Freezes the constants with these names or SpecIds, and goes on as `optimize`."""
    return _unpack(*_native.specialize(_module(data), _values(constants), _flags(flags)))


def optimize_pipeline(
    stages: Iterable[_Bytes], constants: _Constants | None = None, flags: str | Iterable[str] = ()
) -> list[bytes]:
    """Optimizes the modules of one graphics pipeline together, as `whittle pipeline` does.

    They may come in any order, and the results have the same order.
    """
    modules = [_module(stage) for stage in stages]
    if not modules:
        raise Error("a pipeline needs at least one stage")
    optimized = []
    # A comprehension would have a frame of its own, at which a warning would then point.
    for result in _native.optimize_pipeline(modules, _values(constants or {}), _flags(flags)):
        optimized.append(_unpack(*result))
    return optimized


class PreparedShader:
    """A shader that is validated and optimized once, and then specialized from any threads."""

    def __init__(self, data: _Bytes, flags: str | Iterable[str] = ()) -> None:
        self._shader = _native.prepare(_module(data), _flags(flags))
        #: The optimized module, with its constants still open.
        self.optimized: bytes = _unpack(*self._shader.optimized())

    def specialize(self, map_entries: Iterable[tuple[int, int, int]], data: _Bytes) -> bytes:
        """Freezes constants as a VkSpecializationInfo gives them, and optimizes.

        Each map entry is `(constant_id, offset, size)`, and says where in `data` a value lies.
        """
        entries = [(constant_id, offset, size) for constant_id, offset, size in map_entries]
        for index, entry in enumerate(entries):
            if not all(0 <= number < 2**32 for number in entry):
                raise Error(f"map entry {index}, {entry}, has a number that is no uint32_t")
        return _unpack(*self._shader.specialize(entries, memoryview(data).tobytes()))


def validate(data: _Bytes, flags: str | Iterable[str] = ()) -> None:
    """Raises `Error` unless the module is valid. It takes the options of `whittle validate`."""
    _unpack(*_native.validate(_module(data), _flags(flags)))


def _module(data: _Bytes) -> bytes:
    module = data if isinstance(data, bytes) else memoryview(data).tobytes()
    if len(module) % 4 != 0:
        raise Error(f"this is no SPIR-V module: its size, {len(module)} bytes, is no multiple of 4")
    return module


def _values(constants: _Constants) -> list[tuple[str, str]]:
    return [(_text(str(key)), _text(_spelling(value))) for key, value in constants.items()]


def _flags(flags: str | Iterable[str]) -> list[str]:
    try:
        words = shlex.split(flags) if isinstance(flags, str) else flags
    except ValueError as error:
        raise Error(f"cannot split the flags: {error}") from None
    return [_text(word) for word in words]


def _text(text: str) -> str:
    if "\0" in text:
        raise Error(f"{text!r} holds a null character")
    return text


def _spelling(value: bool | int | float | str) -> str:
    text = str(value)
    # This serves NumPy's booleans too, which are no `bool`.
    return text.lower() if text in ("True", "False") else text


def _unpack(module: bytes, error: bytes, warning_lines: bytes) -> bytes:
    if error:
        raise Error(error.decode(errors="replace"))
    for line in warning_lines.splitlines():
        warnings.warn(line.decode(errors="replace"), stacklevel=3)
    return module
