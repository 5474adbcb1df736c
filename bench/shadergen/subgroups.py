"""Subgroup operations whose results do not depend on how a driver forms its subgroups.

Each statement notes a fact that holds for any set of invocations that took the same path. It stops
holding if an optimizer merges two operations, or moves one, across a branch.
"""

from shadergen.context import Context
from shadergen.expressions import Expressions
from shadergen.glsl_types import UINT, Vector
from shadergen.statements import Lines, Position, StatementForms

# An operation on the key `k`, a fact about its result `r` that always holds, and a fact that holds
# if all the invocations that take part have `k < 2u`.
_FACTS = [
    ("subgroupMax({k})", "{r} >= {k}", "{r} < 2u"),
    ("subgroupOr({k})", "({r} & {k}) == {k}", "{r} < 2u"),
    ("subgroupXor({k})", "{r} < 4u", "{r} < 2u"),
    ("subgroupAdd({k} >> 1)", "{r} >= {k} >> 1", "{r} == 0u"),
    ("subgroupInclusiveAdd({k} >> 1)", "{r} >= {k} >> 1", "{r} == 0u"),
    ("subgroupBroadcastFirst({k})", "{r} < 4u", "{r} < 2u"),
    ("uint(subgroupAny({k} > 1u))", "{r} >= {k} >> 1", "{r} == 0u"),
    ("uint(subgroupAll({k} < 2u))", "{r} + ({k} >> 1) < 2u", "{r} == 1u"),
    ("uint(subgroupBallot({k} > 1u) != uvec4(0))", "{r} >= {k} >> 1", "{r} == 0u"),
]


class Subgroups:
    def __init__(self, context: Context, expressions: Expressions) -> None:
        self._context = context
        self._expressions = expressions

    def forms(self) -> StatementForms:
        return {self._around_a_branch: 1.5, self._in_both_arms: 0.7}

    def _key(self) -> tuple[str, str]:
        """The name and declaration of a number from 0 to 3 that differs among neighbours."""
        name = self._context.new_name("key")
        self._context.cost += 25
        return name, f"uint {name} = ({self._expressions.make(Vector(UINT), 0)} + id) & 3u;"

    def _around_a_branch(self, _position: Position) -> Lines:
        key, declaration = self._key()
        operation, always, inside = self._context.pick(_FACTS)
        call = operation.format(k=key)
        anywhere = f"note(uint({always.format(r=call, k=key)}));"
        guarded = f"if ({key} < 2u) note(uint({inside.format(r=call)}));"
        orders = [[anywhere, guarded], [guarded, anywhere], [guarded]]
        return [declaration, *self._context.pick(orders)]

    def _in_both_arms(self, _position: Position) -> Lines:
        """Arms that look alike invite hoisting, and a branch this small invites a select."""
        key, declaration = self._key()
        result = self._context.new_name("v")
        call = f"{self._context.pick(['subgroupMax', 'subgroupMin', 'subgroupOr'])}({key} >> 1)"
        return [
            declaration,
            f"uint {result};",
            f"if ({key} < 2u) {result} = {call}; else {result} = {call} + 2u;",
            f"note({result});",
        ]
