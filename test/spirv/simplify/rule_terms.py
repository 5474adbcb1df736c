"""The table of algebraic rules, and the types of their terms."""

from pathlib import Path

from gen.rules import read_rules

RULES = read_rules(Path(__file__).parents[3] / "src/spirv/simplify/rules.txt")

# The kind of an opcode's result, and that of its operands. A select takes any kind.
_SIGNATURES = {
    ("int", "int"): """IAdd ISub IMul SNegate UDiv UMod SDiv SRem SMod Not BitwiseAnd BitwiseOr
        BitwiseXor ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic GlslUMin GlslUMax
        GlslSMin GlslSMax GlslSAbs""",
    ("bool", "int"): """IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual
        SLessThan SLessThanEqual SGreaterThan SGreaterThanEqual""",
    ("bool", "bool"): "LogicalAnd LogicalOr LogicalNot LogicalEqual LogicalNotEqual",
    ("float", "float"): """FAdd FSub FMul FDiv FNegate VectorTimesScalar GlslFMix GlslFma GlslFAbs
        GlslFMin GlslFMax""",
    ("bool", "float"): "FOrdEqual FUnordNotEqual",
}
SIGNATURES = {op: kinds for kinds, ops in _SIGNATURES.items() for op in ops.split()}


def typed_operands(term, kind):
    """Each operand with its kind, given the kind of the term."""
    if term.head == "Select":
        return list(zip(term.operands, ("bool", kind, kind), strict=True))
    return [(operand, SIGNATURES[term.head][1]) for operand in term.operands]


def result_kinds(pattern):
    """The kinds that a pattern can have. A select may have any, unless its values say which."""
    if pattern.head != "Select":
        return [SIGNATURES[pattern.head][0]]
    condition, *values = pattern.operands
    is_bool = any(value == condition or value.head in ("true", "false") for value in values)
    return ["bool"] if is_bool else ["int", "float", "bool"]
