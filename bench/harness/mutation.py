"""Plants a fault in a module by changing one arithmetic instruction."""

import random
from pathlib import Path

from harness.modules import instructions, read_words

_I_ADD, _F_ADD, _I_SUB, _F_SUB, _I_MUL, _F_MUL = range(128, 134)
_SHIFT_RIGHT, _SHIFT_RIGHT_SIGNED, _SHIFT_LEFT, _OR, _XOR, _AND = range(194, 200)

# Each replacement takes the same types, so the module stays valid.
_FAMILIES = [
    [_I_ADD, _I_SUB, _I_MUL],
    [_F_ADD, _F_SUB, _F_MUL],
    [_SHIFT_RIGHT, _SHIFT_RIGHT_SIGNED, _SHIFT_LEFT],
    [_OR, _XOR, _AND],
]
_REPLACEMENTS = {
    opcode: [other for other in family if other != opcode]
    for family in _FAMILIES
    for opcode in family
}


def mutate(module: Path, output: Path, seed: int) -> None:
    generator = random.Random(seed)
    words = read_words(module)
    offset, opcode = generator.choice([at for at in instructions(words) if at[1] in _REPLACEMENTS])
    words[offset] += generator.choice(_REPLACEMENTS[opcode]) - opcode
    output.write_bytes(words.tobytes())
