"""Compile the table of algebraic rules into a switch on the opcode.

usage: python -m gen.rules RULES_FILE EFFECTS_FILE OUTPUT_FILE
"""

import itertools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gen.grammar import effect_rows

PERMISSIONS = {"nnan": "kNoNan", "ninf": "kNoInfinity", "nsz": "kNoSignedZero", "keep": "kNoFlush"}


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


def read_rules(path: Path) -> list[Rule]:
    rules = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        tokens = re.findall(r"[()]|[^\s()]+", line)
        pattern, arrow, replacement = parse_term(tokens), tokens.pop(0), parse_term(tokens)
        if arrow != "=>" or tokens[:1] not in ([], ["if"]) or set(tokens[1:]) - set(PERMISSIONS):
            raise SystemExit(f"{path}:{number}: expected `pattern => replacement [if permissions]`")
        rule = Rule(line.strip(), pattern, replacement, tuple(tokens[1:]))
        if rule.cost(replacement) >= rule.cost(pattern):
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
                if rule.permissions:
                    needed = " | ".join(PERMISSIONS[name] for name in rule.permissions)
                    tests.append(f"m.permits({needed})")
                result = build(rule.replacement, bound, True)
                lines.append(f"    if ({' && '.join(tests)}) {{")
                lines.append(f"      if (const Id result = {result}) return result;")
                lines.append("    }")
        lines.append("    break;")
    return "\n".join([*lines, "  default: break;", "}", ""])


def main() -> None:
    rules, effects, output = map(Path, sys.argv[1:])
    commuting = {name[:-1] for _, _, name in effect_rows(effects) if name.endswith("~")}
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(matcher(read_rules(rules), commuting), encoding="utf-8")


if __name__ == "__main__":
    main()
