"""Z3 proves every rule of the table. An opcode without a meaning, or no answer, is a failure."""

from dataclasses import replace

import pytest
from rule_prover import counterexample, is_ever_defined
from rule_terms import RULES

from gen.rules import parse_rule


def widths(rule):
    """Z3 needs too long to compare two float adders, multipliers or dividers of a real width.

    Those rules are proved for an 8-bit format with all the features of IEEE 754. A mix, with
    its four operations, is in reach up to 32 bits.
    """
    heads = {term.head for term in rule.pattern.walk()}
    compares_circuits = rule.replacement.head in ("FAdd", "FSub", "FMul") or (
        {"FDiv", "FNegate"} <= heads
    )
    if rule.pattern.head == "GlslFMix":
        return (8, 16, 32)
    return (8,) if compares_circuits else (8, 16, 32, 64)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.text)
def test_rule_is_proved(rule):
    assert is_ever_defined(rule)
    for width in widths(rule):
        assert (example := counterexample(rule, width)) is None, f"at {width} bits: {example}"


@pytest.mark.parametrize(
    "rule", [r for r in RULES if r.permissions or r.not_poison], ids=lambda rule: rule.text
)
def test_rule_is_wrong_without_its_conditions(rule):
    assert counterexample(replace(rule, permissions=(), not_poison=()), 8) is not None


@pytest.mark.parametrize(
    "text",
    [
        "(SDiv (IMul x 2) 2) => x",
        "(IMul x 0) => (UDiv 0 x)",
        "(Select c x y) => x",
        "(Select c x false) => (LogicalAnd c x) if (not_poison c)",
        "(IAdd x 0) => (IAdd x (ISub y y))",
        "(IMul x 0) => (ShiftLeftLogical 0 x)",
        "(FAdd x 0.0) => x if nnan ninf keep near",
        "(FAdd x -0.0) => x if nnan ninf keep",
        "(FMul x 1.0) => x if nnan ninf nsz near",
        "(FMul x 0.0) => 0.0 if ninf nsz keep near",
        "(FSub (FAdd x y) y) => x if nnan ninf nsz keep near",
        "(GlslFma x y z) => (FAdd (FMul x y) z) if nnan ninf nsz keep near",
        "(FOrdEqual x x) => true if ninf nsz keep near",
    ],
)
def test_wrong_rule_is_refuted(text):
    assert counterexample(parse_rule(text), 8) is not None


def test_a_rule_with_an_unknown_opcode_is_not_passed_over():
    with pytest.raises(KeyError, match="GlslSqrt"):
        counterexample(parse_rule("(FMul (GlslSqrt x) 1.0) => x"), 8)


@pytest.mark.parametrize(
    "text",
    [
        "(IAdd x 0) x",
        "(IAdd x 0 => x",
        "(IAdd x 0) => x nsz",
        "(FAdd x 0.0) => x if fast",
        "(Select c x false) => (LogicalAnd c x) if not_poison",
        "(Select c x false) => (LogicalAnd c x) if (not_poison y)",
    ],
)
def test_malformed_rule_is_refused(text):
    with pytest.raises(ValueError, match="expected|neither"):
        parse_rule(text)
