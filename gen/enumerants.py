"""The values that each kind of operand may have, and the extensions, from Khronos's grammar.

src/spirv/grammar/enumerants.cpp describes the tables.
"""

from dataclasses import dataclass, field
from typing import Any

from gen.tables import array

# New languages come without an extension, and nothing depends on the value.
UNCHECKED_KINDS = {"SourceLanguage"}
# The kinds of operand that are no enumerants. All others that have no table take one word.
STEPS = {"LiteralString": "kString", "LiteralSpecConstantOpInteger": "kOperation"}


@dataclass
class Kind:
    is_mask: bool = False
    # For each value, the kinds of the operands that it brings with it.
    parameters: dict[int, list[str]] = field(default_factory=dict)


def kinds_of(operands: list[dict[str, str]]) -> list[str]:
    return [each["kind"] for each in operands if not each["kind"].startswith("IdResult")]


class Enumerants:
    def __init__(self, core: Any, newer_rows: list[list[str]]) -> None:
        self.kinds: dict[str, Kind] = {}
        self.extensions: set[str] = set()
        self.kinds_of_sets: dict[str, str] = {}
        self.add_extensions(core["instructions"])
        for kind in core["operand_kinds"]:
            entries = kind.get("enumerants", [])
            self.add_extensions(entries)
            if entries and kind["kind"] not in UNCHECKED_KINDS:
                self.kinds[kind["kind"]] = Kind(
                    kind["category"] == "BitEnum",
                    {int(str(e["value"]), 0): kinds_of(e.get("parameters", [])) for e in entries},
                )
        for name, *rest in newer_rows:
            if name == "Extension":
                self.extensions.update(rest)
            else:
                self.kinds[name].parameters[int(rest[1], 0)] = rest[2:]

    def add_extensions(self, entries: list[Any]) -> None:
        self.extensions.update(name for entry in entries for name in entry.get("extensions", []))

    def add_instruction_set(self, name: str, title: str, entries: list[Any]) -> None:
        """The number of an extended instruction is an enumerant, with the operands after it."""
        operands = {entry["opcode"]: kinds_of(entry.get("operands", [])) for entry in entries}
        self.kinds_of_sets[name] = f"{title} instruction"
        self.kinds[self.kinds_of_sets[name]] = Kind(parameters=operands)

    def index(self, kind: str) -> int:
        return list(self.kinds).index(kind)

    def any_in(self, operands: list[str]) -> bool:
        return any(kind in self.kinds or STEPS.get(kind) == "kOperation" for kind in operands)

    def up_to_last_enumerant(self, operands: list[str]) -> list[str]:
        return [kind for at, kind in enumerate(operands) if self.any_in(operands[at:])]

    def plain_values(self, name: str) -> int:
        """A bit for each value below 64 that has no enumerant among its parameters."""
        values = self.kinds[name].parameters.items()
        return sum(1 << value for value, more in values if value < 64 and not self.any_in(more))

    def tables(self, operands_of_opcodes: dict[int, list[str]]) -> str:
        steps = ["kEnd"]
        offsets: dict[tuple[str, ...], int] = {(): 0}

        def offset(operands: list[str]) -> int:
            key = tuple(
                str(self.index(kind)) if kind in self.kinds else STEPS.get(kind, "kWord")
                for kind in operands
            )
            if key not in offsets:
                offsets[key] = len(steps)
                steps.extend([*key, "kEnd"])
            return offsets[key]

        kinds: list[str] = []
        entries: list[str] = []
        for name, kind in self.kinds.items():
            is_mask = str(kind.is_mask).lower()
            kinds.append(f'{{{len(entries)}, {len(kind.parameters)}, {is_mask}, "{name}"}}')
            entries += [f"{{{v}U, {offset(more)}}}" for v, more in sorted(kind.parameters.items())]
        cases = "".join(
            f"    case {opcode}: return {offset(self.up_to_last_enumerant(operands))};\n"
            for opcode, operands in operands_of_opcodes.items()
            if self.any_in(operands)
        )
        sets = "".join(
            f"    case InstructionSet::{name}: return {self.index(kind)};\n"
            for name, kind in self.kinds_of_sets.items()
        )
        names = "".join(f'    "{name} "\n' for name in sorted(self.extensions))
        return (
            array("constexpr Kind kKinds", kinds)
            + array("constexpr Enumerant kEnumerants", entries)
            + array("constexpr uint8_t kSteps", steps)
            + "constexpr uint16_t first_step(uint32_t opcode) {\n"
            + f"  switch (opcode) {{\n{cases}    default: return 0;\n  }}\n}}\n"
            + "constexpr uint8_t kind_of_numbers(InstructionSet set) {\n"
            + f"  switch (set) {{\n{sets}    default: return kWord;\n  }}\n}}\n"
            + f'constexpr std::string_view kExtensions = " "\n{names};\n'
        )
