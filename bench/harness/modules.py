"""Just enough of the SPIR-V binary form to count, find and change instructions."""

from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

HEADER_WORDS = 5
OP_NAME, OP_LINE, OP_ENTRY_POINT, OP_FUNCTION, OP_FUNCTION_END, OP_NO_LINE = 5, 8, 15, 54, 56, 317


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


def is_runnable(path: Path) -> bool:
    """Whether it has a vertex, fragment or compute entry point."""
    vertex, fragment, compute = 0, 4, 5
    words = read_words(path)
    models = {words[at + 1] for at, opcode in instructions(words) if opcode == OP_ENTRY_POINT}
    return bool(models & {vertex, fragment, compute})
