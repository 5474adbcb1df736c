"""Z3 proves each integer and Boolean rule of the table, at each width."""

from pathlib import Path

import pytest
import z3

from gen.rules import Rule, Term, parse_term, read_rules

RULES = read_rules(Path(__file__).parents[2] / "src/spirv/opt/rules.txt")

ARITHMETIC = {
    "IAdd": lambda a, b: a + b,
    "ISub": lambda a, b: a - b,
    "IMul": lambda a, b: a * b,
    "SNegate": lambda a: -a,
    "UDiv": z3.UDiv,
    "UMod": z3.URem,
    "SDiv": lambda a, b: a / b,
    "SRem": z3.SRem,
    "SMod": lambda a, b: a % b,
    "Not": lambda a: ~a,
    "BitwiseAnd": lambda a, b: a & b,
    "BitwiseOr": lambda a, b: a | b,
    "BitwiseXor": lambda a, b: a ^ b,
    "ShiftLeftLogical": lambda a, b: a << b,
    "ShiftRightLogical": z3.LShR,
    "ShiftRightArithmetic": lambda a, b: a >> b,
    "GlslUMin": lambda a, b: z3.If(z3.ULT(a, b), a, b),
    "GlslUMax": lambda a, b: z3.If(z3.ULT(a, b), b, a),
    "GlslSMin": lambda a, b: z3.If(a < b, a, b),
    "GlslSMax": lambda a, b: z3.If(a < b, b, a),
    "GlslSAbs": lambda a: z3.If(a < 0, -a, a),
}
COMPARISONS = {
    "IEqual": lambda a, b: a == b,
    "INotEqual": lambda a, b: a != b,
    "ULessThan": z3.ULT,
    "ULessThanEqual": z3.ULE,
    "UGreaterThan": z3.UGT,
    "UGreaterThanEqual": z3.UGE,
    "SLessThan": lambda a, b: a < b,
    "SLessThanEqual": lambda a, b: a <= b,
    "SGreaterThan": lambda a, b: a > b,
    "SGreaterThanEqual": lambda a, b: a >= b,
}
LOGIC = {
    "LogicalAnd": z3.And,
    "LogicalOr": z3.Or,
    "LogicalNot": z3.Not,
    "LogicalEqual": lambda a, b: a == b,
    "LogicalNotEqual": z3.Xor,
}


def meaning(term, is_bool, width, undefined):
    """The term's value. Appends to `undefined` the conditions under which it has none."""
    if term.head in ("true", "false"):
        return z3.BoolVal(term.head == "true")
    if term.is_literal:
        return z3.BitVecVal(int(term.head), width)
    if not term.operands:
        return z3.Bool(term.variable) if is_bool else z3.BitVec(term.variable, width)
    if term.head == "Select":
        kinds = (True, is_bool, is_bool)
    else:
        kinds = (term.head in LOGIC,) * len(term.operands)
    values = [meaning(*pair, width, undefined) for pair in zip(term.operands, kinds, strict=True)]
    if term.head in ("UDiv", "UMod", "SDiv", "SRem", "SMod"):
        undefined.append(values[1] == 0)
    if term.head in ("SDiv", "SRem", "SMod"):
        undefined.append(z3.And(values[0] == 1 << (width - 1), values[1] == -1))
    if term.head.startswith("Shift"):
        undefined.append(z3.UGE(values[1], width))
    return (ARITHMETIC | COMPARISONS | LOGIC | {"Select": z3.If})[term.head](*values)


def result_kinds(pattern):
    """Whether the pattern is Boolean: a select may be either, unless its values say which."""
    if pattern.head != "Select":
        return [pattern.head not in ARITHMETIC]
    condition, *values = pattern.operands
    is_bool = any(value == condition or value.head in ("true", "false") for value in values)
    return [True] if is_bool else [False, True]


def holds(rule, width):
    for is_bool in result_kinds(rule.pattern):
        undefined_before, undefined_after = [], []
        before = meaning(rule.pattern, is_bool, width, undefined_before)
        after = meaning(rule.replacement, is_bool, width, undefined_after)
        solver = z3.SolverFor("QF_BV")
        solver.add(
            z3.Not(z3.Or(*undefined_before, False)), z3.Or(before != after, *undefined_after)
        )
        if solver.check() != z3.unsat:
            return False
    return True


def has_floats(rule):
    return any(term.head.startswith(("F", "GlslF", "Vector")) for term in rule.pattern.walk())


@pytest.mark.parametrize("rule", [r for r in RULES if not has_floats(r)], ids=lambda r: r.text)
def test_rule_is_proved(rule):
    assert not rule.permissions
    assert all(holds(rule, width) for width in (8, 16, 32, 64))


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [("( SDiv ( IMul x 2 ) 2 )", "x"), ("( IMul x 0 )", "( UDiv 0 x )"), ("( Select c x y )", "x")],
)
def test_wrong_rule_is_refuted(pattern, replacement):
    terms: list[Term] = [parse_term(text.split()) for text in (pattern, replacement)]
    assert not holds(Rule("", *terms, ()), 8)
