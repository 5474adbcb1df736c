"""The validator's table of instructions: Khronos's operands, with what signatures.txt asks of them.

src/spirv/validate/forms.h describes the output, and the head of signatures.txt the input.
"""

import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from gen.enumerants import Enumerants
from gen.khronos import load, operands_after_result
from gen.requirements import Requirements
from gen.tables import StringPool, array, table_rows
from gen.terms import Step, parse_term

# For each extended set with rules: the prefix of its names in signatures.txt, and its grammar.
EXTENDED_SETS = {
    "Glsl": ("glsl.", "glsl.std.450"),
    "OpenCl": ("opencl.", "opencl.std.100"),
    "ShaderDebug": ("shader.", "nonsemantic.shader.debuginfo"),
    "OpenClDebug": ("opencl.", "opencl.debuginfo.100"),
}
# The operands that the grammar describes well enough.
_ACTIONS = {
    "LiteralString": "kString",
    "IdMemorySemantics": "kSemantics",
    "LiteralContextDependentNumber": "kRest",
    "LiteralSpecConstantOpInteger": "kRest",
    "LiteralExtInstInteger": "kRest",
    "PairLiteralIntegerIdRef": "kRest",
    "PairIdRefLiteralInteger": "kRest",
}
_QUANTIFIERS = {"": "kOnce", "?": "kOptional", "*": "kRepeated"}


@dataclass
class Form:
    name: str
    entry: Any
    place: str
    result: str = "any"
    # The term for each operand that is an IdRef, by its position among all operands.
    terms: dict[int, str] = field(default_factory=dict)
    rule: str = "kNone"
    stages: str = "kAnyStage"

    @property
    def operands(self) -> list[dict[str, str]]:
        return operands_after_result(self.entry)

    def has(self, kind: str) -> bool:
        return any(operand["kind"] == kind for operand in self.entry.get("operands", []))


def _operand_name(operand: dict[str, str]) -> str:
    name = re.sub(r"['~]", "", operand.get("name", operand["kind"])).partition(",")[0]
    return name.rstrip(". ").replace("IdMemorySemantics", "Semantics").replace("IdScope", "Scope")


def _is_described(form: Form, kind: str) -> bool:
    """Whether the terms of a row apply to such an operand. A type's scope is a plain constant."""
    return kind.endswith("IdRef") or (kind == "IdScope" and form.name.startswith("Type"))


def _apply(form: Form, words: list[str]) -> None:
    slots = [at for at, each in enumerate(form.operands) if _is_described(form, each["kind"])]
    positional = iter(slots)
    for word in words:
        name, is_named, term = word.partition(":")
        if word.startswith("check_"):
            form.rule = word
        elif word.startswith("@"):
            form.stages = " | ".join(f"k{stage}" for stage in word[1:].split("|"))
        elif name == "R":
            form.result = term
        elif is_named:
            for at in slots:
                if fnmatchcase(_operand_name(form.operands[at]).replace(" ", ""), name):
                    form.terms[at] = term
        elif (slot := next(positional, None)) is not None:
            form.terms[slot] = word


def _read_rows(table: Path, forms: list[Form]) -> None:
    place = None
    for row in table_rows(table):
        if row[0].startswith("["):
            place = None if row[0] == "[]" else f"k{row[0][1:-1]}"
            continue
        bar = row.index("|") if "|" in row else len(row)
        for pattern in row[:bar]:
            matches = [form for form in forms if fnmatchcase(form.name, pattern)]
            if not matches:
                raise SystemExit(f"{table}: no instruction is called {pattern}")
            for form in matches:
                form.place = place or form.place
                _apply(form, row[bar + 1 :])


class _Writer:
    def __init__(self, enumerants: Enumerants, requirements: Requirements) -> None:
        self.enumerants, self.requirements = enumerants, requirements
        self.texts = StringPool()
        self.steps: list[str] = []
        self.starts: dict[tuple[str, ...], int] = {}

    def operand_step(self, form: Form, at: int) -> Step:
        operand = form.operands[at]
        kind = operand["kind"]
        # LLVM writes enumerants into debug information that no grammar has.
        if kind in self.enumerants.kinds and ".Debug" not in form.name:
            return Step("kEnumerant", detail=str(self.enumerants.index(kind)))
        if kind == "IdScope" and not _is_described(form, kind):
            is_memory = _operand_name(operand) == "Memory"
            return Step("kMemoryScope" if is_memory else "kExecutionScope")
        if kind in _ACTIONS:
            return Step(_ACTIONS[kind])
        if "Id" not in kind:
            return Step("kLiteral")
        default = "id" if "INTEL" in form.name or "ALTERA" in form.name else "any"
        return parse_term(form.terms.get(at, default))

    def form_row(self, form: Form) -> str:
        result = replace(parse_term(form.result).as_result(), name="the result type")
        steps = [result] + [
            replace(
                self.operand_step(form, at),
                name=_operand_name(operand),
                quantifier=_QUANTIFIERS[operand.get("quantifier", "")],
            )
            for at, operand in enumerate(form.operands)
        ]
        # Later versions of a non-semantic set may add operands.
        if form.name.startswith("shader.") and steps[-1].quantifier != "kRepeated":
            steps.append(Step("kId", "kRepeated"))
        key = tuple(step.spelt(self.texts) for step in [*steps, Step("kEnd", "kOptional")])
        if key not in self.starts:
            self.starts[key] = len(self.steps)
            self.steps += key
        flags = ", ".join(str(form.has(kind)).lower() for kind in ("IdResultType", "IdResult"))
        return (
            f"{{{form.stages}, {self.starts[key]}, {self.requirements.index(form.entry)}, "
            f"{self.texts.offset(form.entry['opname'])}, Place::{form.place}, "
            f"Rule::{form.rule}, {flags}}}"
        )


def validator_tables(
    folder: Path, table: Path, core: Any, enumerants: Enumerants, requirements: Requirements
) -> dict[str, str]:
    """The text of each generated file."""
    writer = _Writer(enumerants, requirements)
    groups = {"Core": [Form(e["opname"][2:], e, "kBlock") for e in core["instructions"]]}
    for name, (prefix, file) in EXTENDED_SETS.items():
        entries = load(folder, f"extinst.{file}")["instructions"]
        groups[name] = [Form(prefix + entry["opname"], entry, "kBlock") for entry in entries]
    forms = [form for group in groups.values() for form in group]
    _read_rows(table, forms)

    rows, indices = ["{}"], ""
    for name, group in groups.items():
        numbers = ["0"] * (max(form.entry["opcode"] for form in group) + 1)
        for form in group:
            numbers[form.entry["opcode"]] = str(len(rows))
            rows.append(writer.form_row(form))
        indices += array(f"inline constexpr uint16_t k{name}Forms", numbers)
    rules = sorted({form.rule for form in forms} - {"kNone"})
    return {
        "rule_names.inc": "".join(f"WHITTLE_RULE({rule})\n" for rule in rules),
        "forms.inc": array("inline constexpr Step kSteps", writer.steps)
        + array("inline constexpr Form kForms", rows)
        + indices
        + f"inline constexpr char kTexts[] =\n{writer.texts.literal()};\n",
    }
