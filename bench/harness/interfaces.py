"""Reads a module's inputs, outputs and bindings."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.modules import OP_FUNCTION, instructions, read_words, stage_of

INPUT, OUTPUT = 1, 3
NO_PERSPECTIVE, FLAT, PATCH, LOCATION, BINDING, DESCRIPTOR_SET = 13, 14, 15, 30, 33, 34
OP_INT, OP_FLOAT, OP_VECTOR, OP_MATRIX, OP_ARRAY, OP_STRUCT, OP_POINTER = 21, 22, 23, 24, 28, 30, 32
OP_CONSTANT, OP_SPEC_CONSTANT, OP_VARIABLE, OP_DECORATE, OP_MEMBER_DECORATE = 43, 50, 59, 71, 72

_TYPES = (OP_INT, OP_FLOAT, OP_VECTOR, OP_MATRIX, OP_ARRAY, OP_STRUCT, OP_POINTER)


@dataclass(frozen=True)
class Variable:
    id: int
    type: int
    # The location of each of its components. A 64-bit number has two.
    components: list[int]


class Interface:
    def __init__(self, module: Path) -> None:
        self.stage = stage_of(module)
        self._types: dict[int, tuple[int, list[int]]] = {}
        self._constants: dict[int, int] = {}
        self._variables: list[tuple[int, int, int]] = []
        # By target, member and kind.
        self._decorations: dict[tuple[int, int | None, int], int] = {}
        words = read_words(module)
        for at, opcode in instructions(words):
            operands = list(words[at + 1 : at + (words[at] >> 16)])
            if opcode == OP_FUNCTION:
                break
            if opcode in _TYPES:
                self._types[operands[0]] = opcode, operands[1:]
            elif opcode in (OP_CONSTANT, OP_SPEC_CONSTANT):
                self._constants[operands[1]] = operands[2]
            elif opcode == OP_VARIABLE:
                self._variables.append((operands[0], operands[1], operands[2]))
            elif opcode == OP_DECORATE:
                self._decorations[operands[0], None, operands[1]] = operands[-1]
            elif opcode == OP_MEMBER_DECORATE:
                self._decorations[operands[0], operands[1], operands[2]] = operands[-1]

    def bindings(self) -> set[tuple[int, int]]:
        return {
            (self._decorations.get((target, None, DESCRIPTOR_SET), 0), value)
            for (target, _, kind), value in self._decorations.items()
            if kind == BINDING
        }

    def variables(self, storage: int) -> list[Variable]:
        """Those that have locations. Of an array over vertices, one element counts."""
        found = []
        for pointer, variable, own_storage in self._variables:
            if own_storage != storage:
                continue
            held = self._types[pointer][1][1]
            if self._is_arrayed(storage) and not self._has(variable, held, PATCH):
                held = self._element(held)
            if self._has(variable, held, LOCATION):
                start = self._decorations.get((variable, None, LOCATION), 0)
                found.append(Variable(variable, held, list(self._components(held, start))))
        return found

    def locations(self, storage: int) -> set[int]:
        return {location for each in self.variables(storage) for location in each.components}

    def _is_arrayed(self, storage: int) -> bool:
        return self.stage in (("tesc", "mesh") if storage == OUTPUT else ("tesc", "tese", "geom"))

    def _element(self, held: int) -> int:
        opcode, operands = self._types.get(held, (0, []))
        return operands[0] if opcode == OP_ARRAY else held

    def _has(self, variable: int, held: int, kind: int) -> bool:
        keys = [(variable, None, kind), (self._element(held), 0, kind)]
        return any(key in self._decorations for key in keys)

    def _components(self, held: int, location: int) -> Iterator[int]:
        opcode, operands = self._types[held]
        if opcode in (OP_INT, OP_FLOAT, OP_VECTOR):
            scalar, count = operands if opcode == OP_VECTOR else (held, 1)
            count *= 2 if self._types[scalar][1][0] == 64 else 1
            yield from (location + component // 4 for component in range(count))
            return
        if opcode != OP_STRUCT:
            element, length = operands
            operands = [element] * (
                self._constants.get(length, 1) if opcode == OP_ARRAY else length
            )
        for member, part in enumerate(operands):
            location = self._decorations.get((held, member, LOCATION), location)
            components = list(self._components(part, location))
            yield from components
            location = components[-1] + 1


def what_the_application_would_notice(before: Path, after: Path) -> str | None:
    """A change to a stage that needs other pipeline state or resources."""
    old, new = Interface(before), Interface(after)
    if gained := new.bindings() - old.bindings():
        return f"gains the bindings {sorted(gained)}"
    if old.stage == "vert" and (inputs := new.locations(INPUT) - old.locations(INPUT)):
        return f"gains the vertex inputs {sorted(inputs)}"
    if old.stage == "frag" and (outputs := new.locations(OUTPUT) - old.locations(OUTPUT)):
        return f"gains the outputs {sorted(outputs)}"
    return None
