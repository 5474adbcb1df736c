"""Asks Z3 whether a rule's replacement refines its pattern.

It does if, wherever the pattern has no undefined behaviour, the replacement has none either, and
wherever the pattern is not poison, the replacement is not poison and has the same value.

Any variable may be poison. A select passes on the poison of its condition and of the value that it
chooses, and every other instruction that of any operand. A vector stands for each of its lanes.

A rule may assume the float permissions that it names. The proof covers each way to grant or
withhold the others, since the replacement inherits whatever the pattern has.
"""

from dataclasses import dataclass

import z3
from rule_terms import result_kinds, typed_operands

_FLOAT_SORTS = {8: z3.FPSort(4, 4), 16: z3.Float16(), 32: z3.Float32(), 64: z3.Float64()}

# A bound on Z3's work that, unlike a time-out, is the same on every machine.
_MAX_STEPS = 20_000_000

_EXACT = {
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
    "LogicalAnd": z3.And,
    "LogicalOr": z3.Or,
    "LogicalNot": z3.Not,
    "LogicalEqual": lambda a, b: a == b,
    "LogicalNotEqual": z3.Xor,
}


def _mix(rounding, x, y, a):
    rest = z3.fpSub(rounding, z3.FPVal(1, a.sort()), a)
    return z3.fpAdd(rounding, z3.fpMul(rounding, x, rest), z3.fpMul(rounding, y, a))


def _fma(rounding, a, b, c):
    """A driver may round once or twice."""
    twice = z3.fpAdd(rounding, z3.fpMul(rounding, a, b), c)
    return z3.If(z3.Bool("fuses"), z3.fpFMA(rounding, a, b, c), twice)


_FLOAT = {
    "FAdd": z3.fpAdd,
    "FSub": z3.fpSub,
    "FMul": z3.fpMul,
    "FDiv": z3.fpDiv,
    "VectorTimesScalar": z3.fpMul,
    "GlslFMix": _mix,
    "GlslFma": _fma,
    "FNegate": lambda _, a: z3.fpNeg(a),
    "GlslFAbs": lambda _, a: z3.fpAbs(a),
    "GlslFMin": lambda _, a, b: z3.If(z3.fpLT(b, a), b, a),
    "GlslFMax": lambda _, a, b: z3.If(z3.fpLT(a, b), b, a),
    "FOrdEqual": lambda _, a, b: z3.fpEQ(a, b),
    "FUnordNotEqual": lambda _, a, b: z3.Not(z3.fpEQ(a, b)),
}


@dataclass(frozen=True)
class Meaning:
    value: z3.ExprRef
    is_poison: z3.BoolRef
    is_undefined: z3.BoolRef


class Semantics:
    """What terms mean at one width, under the conditions of one rule."""

    def __init__(self, rule, width):
        self._rule = rule
        self._width = width
        upward = z3.If(z3.Bool("rounds_up"), z3.RTP(), z3.RTN())
        # Unless a module says otherwise, Vulkan may round to nearest or toward zero.
        near = z3.If(z3.Bool("rounds_to_zero"), z3.RTZ(), z3.RNE())
        self._rounding = z3.If(self._has("near"), near, upward)

    def _has(self, permission):
        return z3.BoolVal(True) if permission in self._rule.permissions else z3.Bool(permission)

    def meaning(self, term, kind):
        if not term.operands:
            return self._leaf(term, kind)
        operands = [self.meaning(*pair) for pair in typed_operands(term, kind)]
        values = [operand.value for operand in operands]
        poisons = [operand.is_poison for operand in operands]
        undefined = [operand.is_undefined for operand in operands]
        if term.head == "Select":
            value, poisons = z3.If(*values), [poisons[0], z3.If(values[0], *poisons[1:])]
        elif term.head in _FLOAT:
            value = self._float_operation(term.head, values)
            poisons += [self._is_excluded(each) for each in (*values, value) if z3.is_fp(each)]
        else:
            value = _EXACT[term.head](*values)
        if term.head in ("UDiv", "UMod", "SDiv", "SRem", "SMod"):
            undefined += [values[1] == 0, poisons[1]]
        if term.head in ("SDiv", "SRem", "SMod"):
            undefined.append(z3.And(values[0] == 1 << (self._width - 1), values[1] == -1))
        if term.head.startswith("Shift"):
            poisons.append(z3.UGE(values[1], self._width))
        return Meaning(value, z3.Or(poisons), z3.Or(undefined))

    def agree(self, before, after):
        if not z3.is_fp(before):
            return before == after
        return z3.Or(before == after, z3.And(self._has("nsz"), z3.fpEQ(before, after)))

    def _leaf(self, term, kind):
        never = z3.BoolVal(False)
        sorts = {"bool": z3.BoolSort(), "int": z3.BitVecSort(self._width)}
        sort = sorts.get(kind, _FLOAT_SORTS[self._width])
        if term.is_literal:
            return Meaning(_literal(term.head, kind, sort), never, never)
        name = term.variable
        is_poison = never if name in self._rule.not_poison else z3.Bool(f"{name} is poison")
        return Meaning(z3.Const(name, sort), is_poison, never)

    def _float_operation(self, opcode, values):
        operation = _FLOAT[opcode]
        flushed = self._flushed(operation(self._rounding, *map(self._flushed, values)))
        if opcode not in ("FNegate", "GlslFAbs"):
            return flushed
        # A driver may just change the sign bit, so no rule may count on these to flush.
        return z3.If(z3.Bool("only_changes_sign"), operation(self._rounding, *values), flushed)

    def _flushed(self, value):
        """Without `keep`, an instruction may have to take each denormal for a zero of its sign."""
        if not z3.is_fp(value):
            return value
        sort = value.sort()
        zero = z3.If(z3.fpIsNegative(value), z3.fpMinusZero(sort), z3.fpPlusZero(sort))
        return z3.If(z3.And(z3.Not(self._has("keep")), z3.fpIsSubnormal(value)), zero, value)

    def _is_excluded(self, value):
        return z3.Or(
            z3.And(self._has("nnan"), z3.fpIsNaN(value)),
            z3.And(self._has("ninf"), z3.fpIsInf(value)),
        )


def has_floats(rule):
    return any(term.head in _FLOAT for term in rule.pattern.walk())


def _literal(text, kind, sort):
    """The matcher takes a literal only for the kind that it is spelled as."""
    assert kind == ("bool" if text.isalpha() else "float" if "." in text else "int"), text
    if kind == "float":
        return z3.FPVal(float(text), sort)
    return z3.BoolVal(text == "true") if kind == "bool" else z3.BitVecVal(int(text), sort)


def _example(rule, *formulas):
    """Values that make the formulas true, or None if there are none."""
    solver = z3.SolverFor("QF_BVFP" if has_floats(rule) else "QF_BV")
    solver.set(rlimit=_MAX_STEPS)
    solver.add(*formulas)
    answer = solver.check()
    assert answer != z3.unknown, f"Z3 gave up: {solver.reason_unknown()}"
    return solver.model() if answer == z3.sat else None


def _kinds(rule):
    """A select does not look at its values, so what holds for integers holds for floats."""
    kinds = result_kinds(rule.pattern)
    return kinds if has_floats(rule) else [kind for kind in kinds if kind != "float"]


def counterexample(rule, width):
    """Values for which the rule is wrong, as text, or None if it is proved."""
    semantics = Semantics(rule, width)
    for kind in _kinds(rule):
        before = semantics.meaning(rule.pattern, kind)
        after = semantics.meaning(rule.replacement, kind)
        is_same = z3.And(z3.Not(after.is_poison), semantics.agree(before.value, after.value))
        refines = z3.And(z3.Not(after.is_undefined), z3.Or(before.is_poison, is_same))
        model = _example(rule, z3.Not(before.is_undefined), z3.Not(refines))
        if model is not None:
            return str(model)
    return None


def is_ever_defined(rule):
    """Whether the pattern has a value for some input. Otherwise anything would refine it."""
    meanings = (Semantics(rule, 8).meaning(rule.pattern, k) for k in _kinds(rule))
    return all(
        _example(rule, z3.Not(m.is_undefined), z3.Not(m.is_poison)) is not None for m in meanings
    )
