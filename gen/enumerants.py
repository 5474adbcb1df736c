"""The values that each kind of operand may have, from Khronos's grammar.

src/spirv/grammar/enumerants.h describes the tables.
"""

from dataclasses import dataclass, field
from typing import Any

from gen.khronos import operands_after_result
from gen.requirements import Requirements
from gen.tables import StringPool, array

# New languages come without an extension, and nothing depends on the value.
UNCHECKED_KINDS = {"SourceLanguage"}
# The kinds of operand that are no enumerants. All others that have no table take one word.
STEPS = {"LiteralString": "kString", "LiteralSpecConstantOpInteger": "kOperation"}


@dataclass
class Enumerant:
    name: str
    parameters: list[str]
    requirement: int = 0


@dataclass
class Kind:
    is_mask: bool = False
    values: dict[int, Enumerant] = field(default_factory=dict)


def kinds_of(entry: Any) -> list[str]:
    return [each["kind"] for each in operands_after_result(entry)]


class Enumerants:
    def __init__(self, core: Any, requirements: Requirements) -> None:
        self.kinds: dict[str, Kind] = {}
        self.kinds_of_sets: dict[str, str] = {}
        for kind in core["operand_kinds"]:
            values = {
                int(str(entry["value"]), 0): Enumerant(
                    entry["enumerant"],
                    [parameter["kind"] for parameter in entry.get("parameters", [])],
                    requirements.index(entry),
                )
                for entry in kind.get("enumerants", [])
            }
            if values and kind["kind"] not in UNCHECKED_KINDS:
                self.kinds[kind["kind"]] = Kind(kind["category"] == "BitEnum", values)

    def add_instruction_set(self, name: str, title: str, entries: list[Any]) -> None:
        """The number of an extended instruction is an enumerant, with the operands after it."""
        values = {entry["opcode"]: Enumerant("", kinds_of(entry)) for entry in entries}
        self.kinds_of_sets[name] = f"{title} instruction"
        self.kinds[self.kinds_of_sets[name]] = Kind(values=values)

    def index(self, kind: str) -> int:
        return list(self.kinds).index(kind)

    def any_in(self, operands: list[str]) -> bool:
        return any(kind in self.kinds or STEPS.get(kind) == "kOperation" for kind in operands)

    def up_to_last_enumerant(self, operands: list[str]) -> list[str]:
        return [kind for at, kind in enumerate(operands) if self.any_in(operands[at:])]

    def plain_values(self, name: str) -> int:
        """A bit for each value below 64 that has no enumerant among its parameters."""
        values = self.kinds[name].values.items()
        return sum(1 << v for v, entry in values if v < 64 and not self.any_in(entry.parameters))

    def enumeration(self) -> str:
        names = [name for name in self.kinds if name not in self.kinds_of_sets.values()]
        return (
            "enum class OperandKind : uint8_t {\n"
            + "".join(f"  {name},\n" for name in names)
            + "  kEnd = 251,\n  kWord,\n  kId,\n  kString,\n  kOperation,\n};\n"
        )

    def _step(self, kind: str) -> str:
        if kind in self.kinds:
            return f"OperandKind{{{self.index(kind)}}}"
        return "OperandKind::" + STEPS.get(kind, "kId" if kind.startswith("Id") else "kWord")

    def tables(self, operands_of_opcodes: dict[int, list[str]], names: StringPool) -> str:
        steps = ["OperandKind::kEnd"]
        offsets: dict[tuple[str, ...], int] = {(): 0}

        def offset(operands: list[str]) -> int:
            key = tuple(map(self._step, operands))
            if key not in offsets:
                offsets[key] = len(steps)
                steps.extend([*key, steps[0]])
            return offsets[key]

        kinds: list[str] = []
        entries: list[str] = []
        for name, kind in self.kinds.items():
            is_mask = str(kind.is_mask).lower()
            kinds.append(f"{{{len(entries)}, {len(kind.values)}, {names.offset(name)}, {is_mask}}}")
            entries += [
                f"{{{value}U, {offset(e.parameters)}, {e.requirement}, {names.offset(e.name)}}}"
                for value, e in sorted(kind.values.items())
            ]
        cases = "".join(
            f"    case {opcode}: return {offset(self.up_to_last_enumerant(operands))};\n"
            for opcode, operands in operands_of_opcodes.items()
            if self.any_in(operands)
        )
        sets = "".join(
            f"    case InstructionSet::{name}: return {self._step(kind)};\n"
            for name, kind in self.kinds_of_sets.items()
        )
        return (
            array("constexpr KindEntry kKinds", kinds)
            + array("constexpr Enumerant kEnumerants", entries)
            + array("constexpr OperandKind kSteps", steps)
            + "constexpr uint16_t first_step(uint32_t opcode) {\n"
            + f"  switch (opcode) {{\n{cases}    default: return 0;\n  }}\n}}\n"
            + "constexpr OperandKind kind_of_numbers(InstructionSet set) {\n"
            + f"  switch (set) {{\n{sets}    default: return OperandKind::kWord;\n  }}\n}}\n"
        )
