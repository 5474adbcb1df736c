"""Compile the table of algebraic rules into a switch on the opcode."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gen.grammar import effect_rows

PERMISSIONS = {"nnan": "kNoNan", "ninf": "kNoInfinity", "nsz": "kNoSignedZero", "keep": "kNoFlush"}
# Not a bit of the float controls, but a question of their rounding mode.
NEAR = "near"
NOT_POISON = "not_poison"

_EXPECTED = "expected `pattern => replacement [if conditions]`"


@dataclass(frozen=True)
class Term:
    """An instruction and its operands, or a leaf: a variable or a literal."""

    head: str
    operands: tuple["Term", ...] = ()

    @property
    def is_literal(self) -> bool:
        return self.head in ("true", "false") or self.head[-1].isdigit()

    @property
    def variable(self) -> str:
        return self.head.lstrip("#")

    def walk(self) -> Iterator["Term"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


@dataclass(frozen=True)
class Rule:
    text: str
    pattern: Term
    replacement: Term
    permissions: tuple[str, ...]
    # The variables that must be known not to be poison.
    not_poison: tuple[str, ...]

    def cost(self, term: Term) -> tuple[int, int]:
        constants = {leaf.variable for leaf in self.pattern.walk() if leaf.head.startswith("#")}

        def is_constant(part: Term) -> bool:
            leaves = [leaf for leaf in part.walk() if not leaf.operands]
            return all(leaf.is_literal or leaf.variable in constants for leaf in leaves)

        instructions = [part for part in term.walk() if part.operands and not is_constant(part)]
        return len(instructions), sum(len(part.operands) for part in instructions)


def parse_term(tokens: list[str]) -> Term:
    token = tokens.pop(0)
    if token != "(":
        return Term(token)
    head, operands = tokens.pop(0), []
    while tokens[0] != ")":
        operands.append(parse_term(tokens))
    tokens.pop(0)
    return Term(head, tuple(operands))


def parse_rule(text: str) -> Rule:
    """Raises ValueError for text that is no rule."""
    tokens = re.findall(r"[()]|[^\s()]+", text)
    try:
        pattern, arrow, replacement = parse_term(tokens), tokens.pop(0), parse_term(tokens)
        if arrow != "=>" or (tokens and tokens.pop(0) != "if"):
            raise ValueError(_EXPECTED)
        terms = []
        while tokens:
            terms.append(parse_term(tokens))
    except IndexError:
        raise ValueError(_EXPECTED) from None
    variables = {leaf.variable for leaf in pattern.walk() if not leaf.operands}
    permissions, not_poison = [], []
    for term in terms:
        names = [operand.head for operand in term.operands]
        if term.head == NOT_POISON and names and variables.issuperset(names):
            not_poison += names
        elif term.head in (*PERMISSIONS, NEAR) and not names:
            permissions.append(term.head)
        else:
            raise ValueError(f"`{term.head}` is neither a permission nor `({NOT_POISON} VARIABLE)`")
    return Rule(text, pattern, replacement, tuple(permissions), tuple(not_poison))


def read_rules(path: Path) -> list[Rule]:
    rules = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            rule = parse_rule(line.strip())
        except ValueError as error:
            raise SystemExit(f"{path}:{number}: {error}") from None
        if rule.cost(rule.replacement) >= rule.cost(rule.pattern):
            raise SystemExit(f"{path}:{number}: the rule does not lower the cost")
        rules.append(rule)
    return rules


def orders(term: Term, commuting: set[str]) -> list[Term]:
    """The pattern with commuting operands in each order. A constant always stands second."""
    found = []
    for operands in itertools.product(*(orders(operand, commuting) for operand in term.operands)):
        found.append(Term(term.head, operands))
        if term.head in commuting and not operands[1].is_literal and operands[1].head[0] != "#":
            found.append(Term(term.head, operands[::-1]))
    return list(dict.fromkeys(found))


def literal(term: Term) -> str:
    return term.head if "." in term.head or term.head.isalpha() else f"int64_t{{{term.head}}}"


def conditions(term: Term, inst: str, bound: dict[str, str]) -> Iterator[str]:
    for index, operand in enumerate(term.operands):
        value = f"{inst}[{index}]"
        if operand.operands:
            yield f"m.is_inner({value}, Op::{operand.head})"
            yield from conditions(operand, f"m[{value}]", bound)
        elif operand.is_literal:
            yield f"m.equals({value}, {literal(operand)})"
        elif operand.variable in bound:
            yield f"{value} == {bound[operand.variable]}"
        else:
            bound[operand.variable] = value
            if operand.head.startswith("#"):
                yield f"m[{value}].is_constant"


def side_conditions(rule: Rule, bound: dict[str, str]) -> Iterator[str]:
    if needed := [PERMISSIONS[name] for name in rule.permissions if name != NEAR]:
        yield f"m.permits({' | '.join(needed)})"
    if NEAR in rule.permissions:
        yield "m.rounds_to_nearest()"
    for name in rule.not_poison:
        yield f"m.is_never_poison({bound[name]})"


def build(term: Term, bound: dict[str, str], is_root: bool) -> str:
    if term.is_literal:
        return f"m.constant({literal(term)})"
    if not term.operands:
        return f"m.as_result({bound[term.variable]})" if is_root else bound[term.variable]
    operands = ", ".join(build(operand, bound, False) for operand in term.operands)
    return f"m.{'emit' if is_root else 'fold'}(Op::{term.head}, {{{operands}}})"


def matcher(rules: list[Rule], commuting: set[str]) -> str:
    lines = ["switch (inst.op) {"]
    for op in dict.fromkeys(rule.pattern.head for rule in rules):
        lines.append(f"  case Op::{op}:")
        for rule in (rule for rule in rules if rule.pattern.head == op):
            lines.append(f"    // {rule.text}")
            for pattern in orders(rule.pattern, commuting):
                bound: dict[str, str] = {}
                tests = list(conditions(pattern, "inst", bound))
                tests += side_conditions(rule, bound)
                result = build(rule.replacement, bound, True)
                lines.append(f"    if ({' && '.join(tests)}) {{")
                lines.append(f"      if (const Id result = {result}) return result;")
                lines.append("    }")
        lines.append("    break;")
    return "\n".join([*lines, "  default: break;", "}", ""])


def rule_matcher(rules: Path, effects: Path) -> str:
    commuting = {name[:-1] for _, _, name in effect_rows(effects) if name.endswith("~")}
    return matcher(read_rules(rules), commuting)
