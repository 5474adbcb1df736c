"""Calls libwhittle.so, for the parts that the program does not reach."""

import ctypes as c
import functools
import struct
from collections.abc import Mapping, Sequence

from devtool.paths import BUILD

MapEntry = tuple[int, int, int]


class LibraryError(Exception):
    """The library's own message."""


class Result(c.Structure):
    _fields_ = [
        ("words", c.c_void_p),
        ("word_count", c.c_size_t),
        ("error", c.c_char_p),
        ("owner", c.c_void_p),
    ]


class _MapEntry(c.Structure):
    _fields_ = [("constant_id", c.c_uint32), ("offset", c.c_uint32), ("size", c.c_size_t)]


class _Info(c.Structure):
    _fields_ = [
        ("map_entry_count", c.c_uint32),
        ("map_entries", c.POINTER(_MapEntry)),
        ("data_size", c.c_size_t),
        ("data", c.c_char_p),
    ]


class _Module(c.Structure):
    _fields_ = [("words", c.c_char_p), ("word_count", c.c_size_t)]


@functools.cache
def _library() -> c.CDLL:
    library = c.CDLL(str(BUILD / "lib" / "libwhittle.so"))
    for name in "whittle_prepare", "whittle_shader_specialize", "whittle_specialize":
        getattr(library, name).restype = Result
    return library


def _texts(texts: Sequence[str]) -> c.Array[c.c_char_p]:
    return (c.c_char_p * len(texts))(*(text.encode() for text in texts))


def _constants(constants: Mapping[str, str]) -> tuple[c.Array[c.c_char_p], c.c_size_t]:
    return _texts([text for pair in constants.items() for text in pair]), c.c_size_t(len(constants))


def _flags(flags: Sequence[str]) -> tuple[c.Array[c.c_char_p], c.c_size_t]:
    return _texts(flags), c.c_size_t(len(flags))


def _take(results: Sequence[Result]) -> list[bytes]:
    errors = {result.error for result in results}
    modules = [c.string_at(r.words, 4 * r.word_count) for r in results if r.words]
    for result in results:
        _library().whittle_result_free(c.byref(result))
    # All have one error, or none has any.
    (error,) = errors
    if error:
        raise LibraryError(error.decode())
    return modules


def specialize(binary: bytes, constants: Mapping[str, str], flags: Sequence[str] = ()) -> bytes:
    module = binary, c.c_size_t(len(binary) // 4)
    return _take([_library().whittle_specialize(*module, *_constants(constants), *_flags(flags))])[
        0
    ]


def optimize_pipeline(
    binaries: Sequence[bytes], constants: Mapping[str, str], flags: Sequence[str] = ()
) -> list[bytes]:
    count = len(binaries)
    modules = (_Module * count)(*(_Module(binary, len(binary) // 4) for binary in binaries))
    results = (Result * count)()
    succeeded = _library().whittle_optimize_pipeline(
        modules, c.c_size_t(count), *_constants(constants), *_flags(flags), results
    )
    assert bool(succeeded) == (results[0].error is None)
    return _take(list(results))


def with_defaults(binary: bytes, values: Mapping[int, int]) -> bytes:
    """The module with these bits as the defaults of its constants, and otherwise as it was."""
    pairs = " ".join(f"{spec_id}:bits={bits}" for spec_id, bits in values.items())
    return specialize(binary, {}, [f"--set-spec-const-default-value={pairs}"])


def pack_words(values: Mapping[int, int]) -> tuple[list[MapEntry], bytes]:
    """The map entries and data for constants of 32 bits, by SpecId."""
    entries = [(spec_id, 4 * place, 4) for place, spec_id in enumerate(values)]
    return entries, struct.pack(f"={len(values)}I", *values.values())


class PreparedShader:
    def __init__(self, binary: bytes, flags: Sequence[str] = ()) -> None:
        self._shader = c.c_void_p()
        module = binary, c.c_size_t(len(binary) // 4)
        result = _library().whittle_prepare(*module, *_flags(flags), c.byref(self._shader))
        (self.optimized,) = _take([result])

    def __del__(self) -> None:
        _library().whittle_shader_free(self._shader)

    def specialize(self, entries: Sequence[MapEntry], data: bytes) -> bytes:
        array = (_MapEntry * len(entries))(*(_MapEntry(*entry) for entry in entries))
        info = _Info(len(entries), array, len(data), data)
        return _take([_library().whittle_shader_specialize(self._shader, c.byref(info))])[0]
