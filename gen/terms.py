"""Turns a term of signatures.txt, such as `const,int32`, into a `Step` of forms.h."""

import re
from dataclasses import dataclass, field, replace

from gen.tables import StringPool

_KINDS = {
    "bool": ("kBool", "Boolean"),
    "int": ("kSigned | kUnsigned", "integer"),
    "uint": ("kUnsigned", "unsigned integer"),
    "float": ("kFloat", "float"),
    "anyfloat": ("kFloat | kEncodedFloat", "float"),
    "number": ("kSigned | kUnsigned | kFloat | kEncodedFloat", "integer or float"),
    "plain": ("kBool | kSigned | kUnsigned | kFloat", "Boolean, integer or float"),
    "prim": ("kBool | kSigned | kUnsigned | kFloat | kEncodedFloat", "Boolean, integer or float"),
}
_SHAPES = {
    "": ("kScalar", "scalar"),
    "s": ("kScalar | kVectors", "scalar or vector"),
    "xN": ("kVectors", "vector"),
    "x2": ("kVector2", "vector of 2"),
    "x3": ("kVector3", "vector of 3"),
    "x4": ("kVector4", "vector of 4"),
    "mat": ("kMatrix", "matrix"),
}
_NUMERIC = re.compile(rf"({'|'.join(_KINDS)})([\d/]*)({'|'.join(_SHAPES)})")
_WHOLE_KINDS = {
    "pointer": ("kPointer", "a pointer"),
    "void": ("kVoid", "void"),
    "cooperative": ("kCooperativeMatrix", "a cooperative matrix"),
}
_ACTIONS = {"id": "kId", "later": "kLater", "label": "kLabel", "function": "kFunction"}
_RELATIONS = {
    "": "kSameType",
    "lanes": "kSameLanes",
    "width": "kSameWidth",
    "component": "kSameComponent",
    "part": "kIsComponent",
}


@dataclass
class Step:
    action: str
    quantifier: str = "kOnce"
    forbidden: list[str] = field(default_factory=list)
    required: list[str] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)
    other: int = 0
    detail: str = "0"
    name: str = ""
    wording: str = ""

    def as_result(self) -> "Step":
        """A result may have a type that is only for storage; its uses are what is limited."""
        forbidden = [each for each in self.forbidden if each not in ("kStorageOnly", "kCombined")]
        required = ["kIsType" if each == "kIsValue" else each for each in self.required]
        return replace(self, action="kType", forbidden=forbidden, required=required)

    def spelt(self, texts: StringPool) -> str:
        mask, required, relations = (
            " | ".join(each) or "0"
            for each in (self.forbidden + self.required, self.required, self.relations)
        )
        return (
            f"{{{mask}, {required}, {self.detail}, {texts.offset(self.name)}, "
            f"{texts.offset(self.wording)}, Action::{self.action}, "
            f"Quantifier::{self.quantifier}, {relations}, {self.other}}}"
        )


def _with_article(noun: str) -> str:
    return ("an " if noun[0] in "aeiouO8" else "a ") + noun


def _numeric(step: Step, match: re.Match[str], or_cooperative: bool) -> None:
    (kinds, kind), (shapes, shape) = _KINDS[match[1]], _SHAPES[match[3]]
    shapes += " | kCooperativeMatrix" * or_cooperative
    step.forbidden += [f"(kKinds & ~({kinds}))", f"(kShapes & ~({shapes}))"]
    if match[2]:
        widths = match[2].split("/")
        step.forbidden.append(f"(kWidths & ~({' | '.join(f'kWidth{w}' for w in widths)}))")
        kind = f"{'- or '.join(widths)}-bit {kind}"
    step.wording = _with_article(f"{kind} {shape}")


def parse_term(term: str) -> Step:
    if term in _ACTIONS:
        return Step(_ACTIONS[term])
    if term.startswith("debug("):
        return Step("kDebug", detail=f"static_cast<uint16_t>(DebugRole::k{term[6:-1]})")
    words = term.removeprefix("&").split(",")
    is_type = "type" in words
    step = Step("kType" if is_type else "kValue", required=["kIsType" if is_type else "kIsValue"])
    step.relations += ["kThroughPointer"] * term.startswith("&")
    if not is_type:
        step.forbidden += ["kStorageOnly"] * ("stored" not in words)
        step.forbidden += ["kCombined"] * ("combined" not in words and "SampledImage" not in words)
    for word in words:
        relation, is_relation, other = word.partition("=")
        if is_relation:
            step.relations.append(_RELATIONS[relation])
            step.other = 0 if other == "R" else int(other)
        elif match := _NUMERIC.fullmatch(word):
            _numeric(step, match, "coop" in words)
        elif word in _WHOLE_KINDS:
            step.required.append(_WHOLE_KINDS[word][0])
            step.wording = _WHOLE_KINDS[word][1]
        elif word == "const":
            step.required.append("kIsConstant")
        elif word == "nonvoid":
            step.forbidden.append("kVoid")
            step.wording = "a type other than void"
        elif word[0].isupper():
            step.relations.append("kHasOpcode")
            step.detail, step.wording = f"static_cast<uint16_t>(Op::Type{word})", f"an OpType{word}"
        elif word not in ("any", "type", "stored", "combined", "coop"):
            raise SystemExit(f"signatures.txt: unknown word '{word}' in '{term}'")
    return step
