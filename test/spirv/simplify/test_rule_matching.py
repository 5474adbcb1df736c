"""The built program applies each rule as it is written, and only where its conditions hold.

One module holds an instance of every pattern. Its variables are specialization constants, about
which nothing is known, and each result goes to a volatile store, from which it is read back.
"""

import re
from pathlib import Path

import pytest
from rule_terms import RULES, result_kinds, typed_operands
from spirv_cases import Case, run

from gen.grammar import effect_rows
from gen.rules import Term, orders

_EFFECTS = Path(__file__).parents[3] / "src/spirv/grammar/effects.txt"
COMMUTING = {name[:-1] for _, _, name in effect_rows(_EFFECTS) if name.endswith("~")}
# A signed `0 - y` would become a negation, and SPIR-V has no signed OpUDiv or OpUMod.
UNSIGNED = [rule for rule in RULES if re.search(r"\((ISub 0 y|UDiv|UMod)", rule.text)]
JOINING = [rule for rule in RULES if re.match(r"\(Select .* => \(Logical(And|Or)", rule.text)]
CONSTANTS = {"a": 13, "b": 6}
FOLDS = {
    "IAdd": lambda a, b: a + b,
    "ISub": lambda a, b: a - b,
    "IMul": lambda a, b: a * b,
    "BitwiseAnd": lambda a, b: a & b,
    "BitwiseOr": lambda a, b: a | b,
    "BitwiseXor": lambda a, b: a ^ b,
    "SNegate": lambda a: -a,
    "FNegate": lambda a: -a,
    "GlslUMin": min,
    "GlslSMin": min,
    "GlslUMax": max,
    "GlslSMax": max,
}


class Instances:
    """Assembly that computes terms. An integer is of the type `integer`, unless `types` differs."""

    def __init__(self, lanes=1, integer="int", types=None, poison=()):
        self._lanes, self._integer, self._types, self._poison = lanes, integer, types or {}, poison
        self._globals, self._body, self._names, self._stores = {}, {}, [], []

    def add(self, term, kind):
        scalar = self._integer if kind == "int" else kind
        pointer = self._declare(f"OpTypePointer Workgroup {self._type(scalar, self._lanes)}")
        sink = self._declare(f"OpVariable {pointer} Workgroup")
        self._stores.append(f"OpStore {sink} {self._value(term, kind, self._lanes)} Volatile")

    def _declare(self, text, name=None):
        return self._globals.setdefault((text, name), f"%g{len(self._globals)}")

    def _compute(self, text):
        return self._body.setdefault(text, f"%r{len(self._body)}")

    def _type(self, scalar, lanes):
        return f"%{scalar}" if lanes == 1 else self._declare(f"OpTypeVector %{scalar} {lanes}")

    def _value(self, term, kind, lanes):
        scalar = self._types.get(term.variable, self._integer) if kind == "int" else kind
        result = self._type(scalar, lanes)
        if not term.operands:
            return self._leaf(term, scalar, lanes)
        widths = [lanes, 1] if term.head == "VectorTimesScalar" else [lanes] * len(term.operands)
        pairs = zip(typed_operands(term, kind), widths, strict=True)
        operands = " ".join(self._value(*typed, width) for typed, width in pairs)
        if term.head.startswith("Glsl"):
            return self._compute(f"OpExtInst {result} %std {term.head[4:]} {operands}")
        return self._compute(f"Op{term.head} {result} {operands}")

    def _leaf(self, term, scalar, lanes):
        is_known = term.is_literal or term.head.startswith("#")
        if term.head in self._poison:
            shifted = self._compute("OpShiftLeftLogical %uint %u %u")
            return self._compute(f"OpINotEqual %bool {shifted} %u")
        if is_known and scalar == "bool":
            text = f"OpConstant{term.head.capitalize()} %bool"
        elif is_known:
            number = CONSTANTS.get(term.variable, term.head)
            text = f"OpConstant %{scalar} {int(number) % 2**32 if scalar == 'uint' else number}"
        else:
            text = "OpSpecConstantTrue %bool" if scalar == "bool" else f"OpSpecConstant %{scalar} 0"
        value = self._declare(text, None if is_known else term.head)
        vector = self._type(scalar, lanes)
        if lanes > 1 and is_known:
            value = self._declare(f"OpConstantComposite {vector}{f' {value}' * lanes}")
        elif lanes > 1:
            others = [self._declare(text, (term.head, lane)) for lane in range(1, lanes)]
            value = self._compute(f"OpCompositeConstruct {vector} {value} {' '.join(others)}")
        if not is_known:
            self._names.append(f'OpName {value} "{term.head}"')
        return value

    def case(self, header=""):
        declared = [f"{name} = {text}" for (text, _), name in self._globals.items()]
        computed = [f"{name} = {text}" for text, name in self._body.items()]
        lines = [header, '%std = OpExtInstImport "GLSL.std.450"', *dict.fromkeys(self._names)]
        return Case("rules.spvasm", "\n".join([*lines, *declared, *computed, *self._stores, ""]))


class Disassembly:
    def __init__(self, text):
        self.definitions = {
            n: rest.split() for n, rest in re.findall(r"^(%\d+) = (.*)", text, re.M)
        }
        self._names = dict(re.findall(r'^OpName (%\d+) "(\w+)"', text, re.M))
        self.stored = re.findall(r"^OpStore \S+ (\S+) Volatile", text, re.M)

    def term(self, value):
        if value in self._names:
            return Term(self._names[value])
        opcode, _, *operands = self.definitions[value]
        if opcode == "OpConstantComposite":
            return self.term(operands[0])
        if opcode.startswith("OpConstant"):
            return number(float(operands[0])) if operands else Term(opcode[10:].lower())
        if opcode == "OpExtInst":
            opcode, operands = f"OpGlsl{operands[1]}", operands[2:]
        return Term(opcode[2:], tuple(self.term(operand) for operand in operands))


def number(value):
    return Term(str(-1.0 if value == 2**32 - 1 else float(value)))


def normalized(term):
    """With its constants filled in and folded, and commuting operands in one order."""
    if term.head.isalpha() and not term.operands and term.head not in CONSTANTS:
        return term
    if not term.operands:
        return number(float(CONSTANTS.get(term.variable, term.head)))
    operands = [normalized(operand) for operand in term.operands]
    if term.head in FOLDS and all(operand.is_literal for operand in operands):
        return number(FOLDS[term.head](*(int(float(operand.head)) for operand in operands)))
    return Term(term.head, tuple(sorted(operands, key=str) if term.head in COMMUTING else operands))


def instances_of(rules, lanes=1):
    """Each rule with each order of its operands and each kind of result."""
    return [
        (rule, pattern, kind)
        for rule in rules
        if lanes > 1 or rule.pattern.head != "VectorTimesScalar"
        for pattern in orders(rule.pattern, COMMUTING)
        for kind in result_kinds(pattern)
    ]


@pytest.fixture
def optimized(whittle, tool, tmp_path):
    """The disassembly of the instances after -O, less what would do the rules' work."""

    def optimize(instances, builder, *flags, header=""):
        for _, pattern, kind in instances:
            builder.add(pattern, kind)
        module, output = builder.case(header).build(tool, tmp_path), tmp_path / "out.spv"
        others = "--disable=composites,known-bits,reassociate,propagate-values"
        done = whittle("-O", others, *flags, module, "-o", output)
        assert done.returncode == 0, done.stderr
        run(tool("spirv-val"), output)
        result = Disassembly(run(tool("spirv-dis"), "--raw-id", "--no-indent", output))
        assert len(result.stored) == len(instances) > 0
        return result

    return optimize


def unchanged(instances, result):
    """The text of the rules whose patterns are still there."""
    pairs = zip(instances, result.stored, strict=True)
    return {
        rule.text
        for (rule, pattern, _), value in pairs
        if normalized(result.term(value)) == normalized(pattern)
    }


def matches(pattern, term, bound):
    if pattern.operands:
        pairs = zip(pattern.operands, term.operands, strict=False)
        return pattern.head == term.head and all(matches(*pair, bound) for pair in pairs)
    if pattern.is_literal:
        return pattern == term
    is_constant = term.is_literal or term.head.startswith("#")
    return bound.setdefault(pattern.variable, term) == term and (
        is_constant or not pattern.head.startswith("#")
    )


def test_no_rule_is_hidden_by_an_earlier_one():
    hidden = [
        (rule.text, earlier.text)
        for index, rule in enumerate(RULES)
        for earlier in RULES[:index]
        for pattern in orders(earlier.pattern, COMMUTING)
        if matches(pattern, rule.pattern, {})
    ]
    assert hidden == []


@pytest.mark.parametrize("lanes", [1, 2])
def test_every_rule_fires(lanes, optimized):
    groups = {"uint": UNSIGNED, "int": [rule for rule in RULES if rule not in UNSIGNED]}
    for integer, rules in groups.items():
        instances = instances_of([r for r in rules if lanes == 1 or r not in JOINING], lanes)
        result = optimized(instances, Instances(lanes, integer))
        wrong = {
            rule.text: found
            for (rule, _, _), value in zip(instances, result.stored, strict=True)
            if (found := normalized(result.term(value))) != normalized(rule.replacement)
        }
        assert wrong == {}
        without = optimized(instances, Instances(lanes, integer), "--disable=algebra")
        assert unchanged(instances, without) == {rule.text for rule, _, _ in instances}


@pytest.mark.parametrize(
    ("mode", "withheld"),
    [
        ("SignedZeroInfNanPreserve", {"nnan", "ninf", "nsz"}),
        ("DenormFlushToZero", {"keep"}),
        ("RoundingModeRTNINTEL", {"near"}),
    ],
)
def test_a_rule_does_not_fire_without_its_permission(mode, withheld, optimized):
    intel = ("RoundToInfinityINTEL", "SPV_INTEL_float_controls2")
    capability, extension = intel if "INTEL" in mode else (mode, "SPV_KHR_float_controls")
    header = (
        f'OpCapability {capability}\nOpExtension "{extension}"\nOpExecutionMode %main {mode} 32'
    )
    rules = [rule for rule in RULES if rule.permissions]
    instances = instances_of(rules, lanes=2)
    result = optimized(instances, Instances(lanes=2), header=header)
    assert unchanged(instances, result) == {r.text for r in rules if withheld & {*r.permissions}}


def test_a_select_stays_if_it_may_hide_poison(optimized):
    rules = [rule for rule in RULES if rule.not_poison]
    poison = {name for rule in rules for name in rule.not_poison}
    result = optimized(instances_of(rules), Instances(poison=poison))
    assert {result.definitions[value][0] for value in result.stored} == {"OpSelect"}


def test_a_select_of_vectors_does_not_become_a_logical_operation(optimized):
    instances = instances_of(JOINING, lanes=2)
    result = optimized(instances, Instances(lanes=2))
    assert unchanged(instances, result) == {rule.text for rule in JOINING}


def without_negations():
    return [r for r in RULES if not any(part.head == "SNegate" for part in r.pattern.walk())]


def test_no_rule_negates_an_unsigned_type(optimized):
    result = optimized(instances_of(without_negations()), Instances(integer="uint"))
    assert "OpSNegate" not in {words[0] for words in result.definitions.values()}


@pytest.mark.parametrize("unsigned", ["x", "y", "a"])
def test_no_rule_makes_an_instruction_of_mixed_signedness(unsigned, optimized):
    """One leaf is unsigned and all else signed, so a new instruction on it would be mixed."""
    other = re.compile(r"\((?!I(Add|Sub|Mul)|SNegate|SDiv|Bitwise|Not )")
    rules = [r for r in RULES if r not in UNSIGNED and not other.search(r.text.split("=>")[0])]
    instances = instances_of(rules)
    result = optimized(instances, Instances(types={unsigned: "uint"}))
    for (rule, pattern, _), value in zip(instances, result.stored, strict=True):
        opcode, result_type, *operands = result.definitions[value]
        is_old = normalized(result.term(value)) in map(normalized, pattern.walk())
        if not is_old and opcode not in ("OpBitcast", "OpConstant", "OpSpecConstant"):
            assert {result.definitions[o][1] for o in operands} == {result_type}, rule.text
