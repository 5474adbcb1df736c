"""Generates the opcodes and tables from Khronos's JSON grammar and our own tables."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from gen.enumerants import Enumerants, kinds_of
from gen.khronos import load, load_core
from gen.operand_values import operand_values
from gen.requirements import Requirements
from gen.signatures import validator_tables
from gen.tables import StringPool, array, table_rows

# Instructions of the IR alone; src/spirv/ir/inst.h describes them. They and the instructions of
# GLSL.std.450 and OpenCL.std take numbers from a range that Khronos has not assigned.
PSEUDO_OPS = [
    "If",
    "Else",
    "Cases",
    "Case",
    "Loop",
    "Continuing",
    "Scope",
    "End",
    "Exit",
    "Latch",
    "Forward",
    "ListHead",
    "Interface",
    "Location",
    "DebugInst",
]
PSEUDO_BASE = 1024
# For each extended set whose instructions get opcodes: its grammar, and the opcode of its number 0.
SETS_WITH_OPCODES = {"Glsl": ("glsl.std.450", 1088), "OpenCl": ("opencl.std.100", 1280)}
MASK_BITS = 16

# The letters are those of `operand_layout` in grammar.h.
LAYOUT_OF_KIND = {
    "LiteralString": "s",
    "LiteralContextDependentNumber": "lL",
    "LiteralSpecConstantOpInteger": "o",
    "MemoryAccess": "m",
    "ImageOperands": "lI",
    "TensorOperands": "lI",
    "TensorAddressingOperands": "lI",
    "LoopControl": "lL",
    "PairIdRefIdRef": "i",
}
LAYOUT_OF_OPCODE = {
    "Switch": "iiL",
    "GroupMemberDecorate": "iL",
    "ExtInst": "ilx",
    "ExtInstWithForwardRefsKHR": "ilx",
}
SETS_WITH_LITERALS = {
    "OpenCl": "opencl.std.100",
    "OpenClDebug": "opencl.debuginfo.100",
    "OldDebug": "debuginfo",
}
# The sets in which an unknown number is a fault, by the name under which they are imported.
CHECKED_SETS = {
    "Glsl": "GLSL.std.450",
    "OpenCl": "OpenCL.std",
    "OpenClDebug": "OpenCL.DebugInfo.100",
    "OldDebug": "DebugInfo",
}


@dataclass
class Opcode:
    name: str
    number: int
    layout: str = ""
    category: str = "Other"
    has_type: bool = False
    has_result: bool = False
    is_pseudo: bool = False
    operand_kinds: list[str] = field(default_factory=list)
    effect: str = "Barrier"
    signature: str = "Free"
    commutes: bool = False


def layout_of(name: str, operands: list[dict[str, str]], with_parameters: set[str]) -> str:
    if name in LAYOUT_OF_OPCODE:
        return LAYOUT_OF_OPCODE[name]
    layout = ""
    for operand in operands:
        kind, quantifier = operand["kind"], operand.get("quantifier")
        if kind in ("IdResultType", "IdResult"):
            continue
        if kind in ("Decoration", "ExecutionMode"):
            letters = "lI" if "Id" in name else "lL"
        elif kind in LAYOUT_OF_KIND:
            letters = LAYOUT_OF_KIND[kind]
        elif kind in with_parameters or kind.startswith("Pair"):
            raise SystemExit(f"{name}: no layout is known for operands of kind {kind}")
        else:
            letters = "i" if kind.startswith("Id") else "l"
        if quantifier == "*":
            letters = "I" if letters == "i" else "L"
        elif quantifier == "?" and "|" not in layout:
            layout += "|"
        layout += letters
    return layout


def plain_form(layout: str) -> tuple[int, int, int, bool]:
    """The fields of OpInfo that spare the reader the layout; their range may be empty."""
    match = re.match(r"([il]*)(s$|\|?[il]*[IL]?$|\|)", layout)
    if not match:
        return 0, 1, 0, False
    required, rest = match[1], match[2].replace("|", "")
    letters = required + rest.replace("s", "L")
    if len(letters) > MASK_BITS:
        return 0, 1, 0, False
    is_open = letters[-1:].isupper()
    spelt_out = letters.lower().ljust(MASK_BITS, letters[-1].lower() if is_open else "i")
    mask = sum(1 << index for index, letter in enumerate(spelt_out) if letter == "l")
    return mask, len(required) + (rest == "s"), 255 if is_open else len(letters), rest == "s"


def category_of(name: str, khronos_class: str) -> str:
    if name.startswith("Type"):
        return "Type"
    if name.startswith(("Constant", "SpecConstant")):
        return "Constant"
    return "Annotation" if khronos_class == "Annotation" else "Other"


def read_opcodes(folder: Path, core: Any) -> list[Opcode]:
    with_parameters = {
        kind["kind"]
        for kind in core["operand_kinds"]
        if any("parameters" in entry for entry in kind.get("enumerants", []))
    }
    opcodes = []
    for entry in core["instructions"]:
        name, operands = entry["opname"].removeprefix("Op"), entry.get("operands", [])
        kinds = [operand["kind"] for operand in operands]
        layout = layout_of(name, operands, with_parameters)
        category = category_of(name, entry["class"])
        has_type, has_result = "IdResultType" in kinds, "IdResult" in kinds
        opcodes.append(Opcode(name, entry["opcode"], layout, category, has_type, has_result))
        opcodes[-1].operand_kinds = kinds_of(entry)
    for number, name in enumerate(PSEUDO_OPS, PSEUDO_BASE):
        is_value = name == "DebugInst"
        opcodes.append(Opcode(name, number, has_type=is_value, has_result=is_value, is_pseudo=True))
    for set_name, (file, base) in SETS_WITH_OPCODES.items():
        for entry in load(folder, f"extinst.{file}")["instructions"]:
            name = set_name + "".join(w[0].upper() + w[1:] for w in entry["opname"].split("_"))
            number, layout = base + entry["opcode"], layout_of(name, entry["operands"], set())
            opcodes.append(Opcode(name, number, layout, set_name, True, True, is_pseudo=True))
    if len({opcode.number for opcode in opcodes}) != len(opcodes):
        raise SystemExit("the grammar now assigns numbers that our own opcodes use")
    return sorted(opcodes, key=lambda opcode: opcode.number)


def effect_rows(effects: Path) -> list[tuple[str, str, str]]:
    """(effect, signature, name pattern) for each pattern in the table."""
    return [(row[0], row[1], pattern) for row in table_rows(effects) for pattern in row[2:]]


def apply_effects(opcodes: list[Opcode], effects: Path) -> None:
    for effect, signature, pattern in effect_rows(effects):
        matches = [opcode for opcode in opcodes if fnmatchcase(opcode.name, pattern.rstrip("~"))]
        if not matches:
            raise SystemExit(f"{effects}: no instruction is called {pattern}")
        for opcode in matches:
            opcode.effect, opcode.signature = effect, signature
            opcode.commutes = pattern.endswith("~")


def read_enumerants(folder: Path, core: Any, requirements: Requirements) -> Enumerants:
    enumerants = Enumerants(core, requirements)
    for name, title in CHECKED_SETS.items():
        file = SETS_WITH_LITERALS.get(name) or SETS_WITH_OPCODES[name][0]
        enumerants.add_instruction_set(name, title, load(folder, f"extinst.{file}")["instructions"])
    return enumerants


def implications(core: Any) -> str:
    """For each capability, all those that implicitly declare it."""
    kinds = core["operand_kinds"]
    entries = next(kind for kind in kinds if kind["kind"] == "Capability")["enumerants"]
    by_name = {
        name: entry for entry in entries for name in [entry["enumerant"], *entry.get("aliases", [])]
    }

    def implied_by(entry: Any) -> set[int]:
        direct = [by_name[name] for name in entry.get("capabilities", [])]
        return {other["value"] for other in direct}.union(*map(implied_by, direct))

    pairs = sorted((implied, entry["value"]) for entry in entries for implied in implied_by(entry))
    column = [implied for implied, _ in pairs]
    distinct = sorted(set(column))
    starts = [str(column.index(implied)) for implied in distinct] + [str(len(column))] * 2
    ranks = [str(len(distinct))] * (distinct[-1] + 1)
    for rank, implied in enumerate(distinct):
        ranks[implied] = str(rank)
    return (
        array("constexpr Implication kImplications", [f"{{{a}, {b}}}" for a, b in pairs])
        + array("constexpr uint16_t kImplicationStarts", starts)
        + array("constexpr uint8_t kImplicationRanks", ranks)
    )


def tables(folder: Path, core: Any, opcodes: list[Opcode], enumerants: Enumerants) -> str:
    layouts, names = StringPool(), StringPool()
    infos = ["{}"] * (opcodes[-1].number + 1)
    name_offsets, layout_offsets = ["0"] * len(infos), ["0"] * len(infos)
    for opcode in opcodes:
        *plain, ends_in_string = plain_form(opcode.layout)
        flags = (not opcode.is_pseudo, opcode.has_type, opcode.has_result, opcode.commutes)
        has_enumerants = enumerants.any_in(opcode.operand_kinds)
        infos[opcode.number] = (
            f"{{Effect::{opcode.effect}, Signature::{opcode.signature}, "
            f"Category::{opcode.category}, "
            + ", ".join(str(x).lower() for x in (*flags, has_enumerants, ends_in_string, *plain))
            + "}"
        )
        layout_offsets[opcode.number] = str(layouts.offset(opcode.layout))
        name_offsets[opcode.number] = str(names.offset(opcode.name))
    extended = []
    for set_name, file in SETS_WITH_LITERALS.items():
        for entry in load(folder, f"extinst.{file}")["instructions"]:
            operands = entry.get("operands", [])
            layout = layout_of(entry["opname"], operands, set())
            if "l" in layout.lower():
                offset = layouts.offset(layout)
                extended.append(f"{{InstructionSet::{set_name}, {entry['opcode']}, {offset}}}")
    return (
        array("const OpInfo kOpInfos", infos)
        + array("constexpr uint16_t kNameOffsets", name_offsets)
        + array("constexpr uint16_t kLayoutOffsets", layout_offsets)
        + array("constexpr ExtendedLayout kExtendedLayouts", extended)
        + implications(core)
        + f"constexpr char kLayouts[] =\n{layouts.literal()};\n"
        + f"constexpr char kNames[] =\n{names.literal()};\n"
    )


def enumeration(opcodes: list[Opcode], enumerants: Enumerants) -> str:
    return (
        "enum class Op : uint16_t {\n"
        + "".join(f"  {opcode.name} = {opcode.number},\n" for opcode in opcodes)
        + "};\n"
        + f"inline constexpr uint32_t kOpcodeLimit = {opcodes[-1].number + 1};\n"
        + "".join(
            f"inline constexpr uint32_t k{set_name}Base = {base};\n"
            for set_name, (_, base) in SETS_WITH_OPCODES.items()
        )
        + "".join(
            f"inline constexpr uint64_t kPlain{kind}Values = {enumerants.plain_values(kind):#x};\n"
            for kind in ("Decoration", "StorageClass")
        )
    )


def grammar_files(folder: Path, sources: Path) -> dict[str, str]:
    """The text of each file, from the folder of Khronos's grammars and from src/spirv."""
    core = load_core(folder, sources / "grammar")
    opcodes = read_opcodes(folder, core)
    requirements = Requirements(core)
    enumerants = read_enumerants(folder, core, requirements)
    apply_effects(opcodes, sources / "grammar" / "effects.txt")
    # What effects.txt does not list of OpenCL.std stays an OpExtInst, which is a barrier.
    opcodes = [op for op in opcodes if (op.category, op.effect) != ("OpenCl", "Barrier")]
    signatures = sources / "validate" / "signatures.txt"
    files = validator_tables(folder, signatures, core, enumerants, requirements)
    names = StringPool()
    return files | {
        "operand_values.inc": operand_values(core),
        "opcodes.inc": enumeration(opcodes, enumerants),
        "tables.inc": tables(folder, core, opcodes, enumerants),
        "operand_kinds.inc": enumerants.enumeration() + requirements.declarations(),
        "enumerants.inc": enumerants.tables({op.number: op.operand_kinds for op in opcodes}, names)
        + requirements.tables(names)
        + f"constexpr char kEnumerantNames[] =\n{names.literal()};\n",
    }
