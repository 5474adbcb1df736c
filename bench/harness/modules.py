"""Just enough of the SPIR-V binary form to count, find and change instructions."""

from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

HEADER_WORDS = 5
OP_NAME, OP_LINE, OP_ENTRY_POINT, OP_FUNCTION, OP_FUNCTION_END, OP_NO_LINE = 5, 8, 15, 54, 56, 317

# By execution model.
_STAGES = {
    **dict(enumerate(["vert", "tesc", "tese", "geom", "frag", "comp"])),
    **dict(enumerate(["task", "mesh"], 5267)),
    **dict(enumerate(["rgen", "rint", "rahit", "rchit", "rmiss", "rcall"], 5313)),
    **dict(enumerate(["task", "mesh"], 5364)),
}


def read_words(path: Path) -> "array[int]":
    return array("I", path.read_bytes())


def instructions(words: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The offset and opcode of each instruction, up to the first that has no length."""
    offset = HEADER_WORDS
    while offset < len(words) and words[offset] >> 16:
        yield offset, words[offset] & 0xFFFF
        offset += words[offset] >> 16


def code_size(path: Path) -> int:
    """The instructions from OpFunction to OpFunctionEnd, less OpLine and OpNoLine."""
    count, inside = 0, False
    for _, opcode in instructions(read_words(path)):
        inside |= opcode == OP_FUNCTION
        count += inside and opcode not in (OP_LINE, OP_NO_LINE)
        inside &= opcode != OP_FUNCTION_END
    return count


def _execution_models(path: Path) -> list[int]:
    words = read_words(path)
    return [words[at + 1] for at, opcode in instructions(words) if opcode == OP_ENTRY_POINT]


def is_runnable(path: Path) -> bool:
    """Whether it has a vertex, fragment or compute entry point."""
    return any(_STAGES.get(model) in ("vert", "frag", "comp") for model in _execution_models(path))


def stage_of(path: Path) -> str:
    """glslang's file extension for the first entry point, or "glsl" where it has none."""
    return next((_STAGES.get(model, "glsl") for model in _execution_models(path)), "glsl")


def vulkan_version_of(path: Path) -> str:
    """The oldest Vulkan that is sure to take the module's version of SPIR-V."""
    minor = read_words(path)[1] >> 8 & 0xFF
    return {0: "vulkan1.0", 4: "vulkan1.2", 5: "vulkan1.2", 6: "vulkan1.3"}.get(minor, "vulkan1.1")
