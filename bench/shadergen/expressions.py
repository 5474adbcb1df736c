"""Expressions of any type: the forms that all types share, and the choice among all forms."""

from collections.abc import Callable

from shadergen.context import STORED_FLOAT_BOUND, Context, Function, Value, Variable
from shadergen.floats import FloatForms, rounded, widest
from shadergen.glsl_types import (
    BOOL,
    INT,
    UINT,
    Array,
    Matrix,
    Struct,
    Type,
    Vector,
    contains,
    holds_floats,
    parts,
    scalar_count,
)
from shadergen.integers import BooleanForms, IntegerForms, integer_literal

Maker = Callable[..., Value | None]


class Expressions:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._integers = IntegerForms(context, self.make)
        self._booleans = BooleanForms(context, self.make)
        self._floats = FloatForms(context, self.make)
        # Forms that only this kind of shader has.
        self.more_forms: dict[Maker, float] = {}

    def make(self, wanted: Type, depth: int) -> Value:
        """An expression about `depth` operators deep. With a negative depth, a literal."""
        context = self.context
        if depth < 0:
            return self._literal(wanted, depth)
        cost_before = context.cost
        context.cost += wanted.lanes if isinstance(wanted, Vector) else 1
        makers: dict[Maker, float] = {self._read: 12, self._literal: 2, self._repeat: 2}
        if depth == 0 or not context.has_room():
            if isinstance(wanted, Vector) and wanted.kind == BOOL:
                makers |= self._booleans.simple_forms()
            return context.first_made(makers, wanted, 0)
        makers |= {self._read: 3, self._literal: 0.3, self._choose: 1.5, self._call: 5}
        makers |= {self._construct: 3, self._part_of_value: 1.5} | self._typed_forms(wanted)
        value = context.first_made(makers | self.more_forms, wanted, depth - 1)
        context.scopes[-1].repeatable.append((wanted, value, context.cost - cost_before))
        return value

    def storable(self, wanted: Type, depth: int) -> Value:
        """An expression whose value a variable may hold."""
        value = self.make(wanted, depth)
        return rounded(self.context, wanted, value) if holds_floats(wanted) else value

    def condition(self) -> Value:
        return self.make(Vector(BOOL), self.context.pick([1, 1, 1, 2]))

    def index(self, length: int) -> str:
        context = self.context
        if context.chance(0.6) or not context.has_room():
            return str(context.between(0, length - 1))
        context.cost += 2 * length
        counters = [v.name for v in context.variables() if v.name.startswith("counter")]
        value = context.pick(counters) if counters and context.chance(0.7) else None
        return f"uint({value or self.make(Vector(context.pick([INT, UINT])), 0)}) % {length}u"

    def target(self, wanted: Type) -> str | None:
        """A place of this type to assign to."""
        found = [v for v in self.context.variables() if v.writable and contains(v.type, wanted)]
        if not found:
            return None
        return self._path(self.context.pick_recent(found), wanted, writing=True)

    def any_part(self, whole: Type, stop_chance: float) -> Type:
        """The type itself or that of something within it."""
        while scalar_count(whole) > 1 or not isinstance(whole, Vector):
            if self.context.chance(stop_chance):
                break
            if isinstance(whole, Vector):
                return Vector(whole.kind, self.context.between(1, whole.lanes))
            whole = self.context.pick(parts(whole))
        return whole

    def call(self, function: Function, depth: int) -> str | None:
        if not self.context.has_room(function.cost // 2):
            return None
        arguments = []
        for qualifier, wanted in function.parameters:
            written = qualifier in ("out", "inout")
            argument = self._clean_target(wanted) if written else self.storable(wanted, depth)
            if argument is None:
                return None
            arguments.append(str(argument))
        self.context.cost += function.cost
        return f"{function.name}({', '.join(arguments)})"

    def _clean_target(self, wanted: Type) -> str | None:
        """A place that is written, and also read without rounding."""
        found = [
            variable
            for variable in self.context.variables()
            if variable.writable
            and contains(variable.type, wanted)
            and not (variable.in_buffer and holds_floats(wanted))
        ]
        return self._path(self.context.pick_recent(found), wanted, writing=True) if found else None

    def _typed_forms(self, wanted: Type) -> dict[Maker, float]:
        if isinstance(wanted, Matrix):
            return self._floats.matrix_forms()
        if not isinstance(wanted, Vector):
            return {}
        if wanted.kind.is_float:
            return self._floats.vector_forms()
        return self._integers.forms() if wanted.kind.is_integer else self._booleans.forms()

    def _path(self, variable: Variable, wanted: Type, writing: bool) -> str:
        self.context.cost += scalar_count(wanted) * (4 if variable.in_buffer else 0)
        return variable.name + self._selectors(variable.type, wanted, writing)

    def _selectors(self, whole: Type, wanted: Type, writing: bool) -> str:
        context = self.context
        if isinstance(whole, Vector) and isinstance(wanted, Vector):
            if whole == wanted and (whole.lanes == 1 or context.chance(0.7)):
                return ""
            if wanted.lanes == 1 and context.chance(0.15):
                return f"[{self.index(whole.lanes)}]"
            names = "xyzw"[: whole.lanes]
            choose = context.random.sample if writing else context.random.choices
            return "." + "".join(choose(names, k=wanted.lanes))
        if whole == wanted:
            return ""
        inner = parts(whole)
        chosen = context.pick([i for i, part in enumerate(inner) if contains(part, wanted)])
        step = f".m{chosen}" if isinstance(whole, Struct) else f"[{self.index(len(inner))}]"
        return step + self._selectors(inner[chosen], wanted, writing)

    def _read(self, wanted: Type, _depth: int) -> Value | None:
        can_round = isinstance(wanted, Vector) or not holds_floats(wanted)
        found = [
            variable
            for variable in self.context.variables()
            if contains(variable.type, wanted) and (can_round or not variable.in_buffer)
        ]
        if not found:
            return None
        variable = self.context.pick_recent(found)
        text = self._path(variable, wanted, writing=False)
        if variable.in_buffer and holds_floats(wanted):
            return rounded(self.context, wanted, Value(text, 2 * STORED_FLOAT_BOUND, 1))
        return Value(text)

    def _literal(self, wanted: Type, _depth: int) -> Value:
        context = self.context
        if not isinstance(wanted, Vector) or wanted.lanes > 1:
            items = [self._literal(part, 0) for part in parts(wanted)]
            if isinstance(wanted, Vector) and context.chance(0.5):
                items = items[:1]
            return widest(f"{wanted}({', '.join(map(str, items))})", *items)
        if wanted.kind.is_integer:
            return Value(integer_literal(context, wanted.kind))
        if wanted.kind.is_float:
            number = context.pick([0, 0, 1, 1, -1, 2, -2, 3, 4, context.between(-20, 20)])
            return Value(f"{wanted}({number}.0)", max(1, abs(number)))
        return Value(context.pick(["true", "false"]))

    def _repeat(self, wanted: Type, _depth: int) -> Value | None:
        """An earlier expression again. What it reads may have changed since."""
        context = self.context
        found = [
            (value, cost)
            for scope in context.scopes
            for made, value, cost in scope.repeatable
            if made == wanted and context.has_room(cost)
        ]
        if not found:
            return None
        value, cost = context.pick_recent(found)
        context.cost += cost
        return value

    def _choose(self, wanted: Type, depth: int) -> Value | None:
        # glslang takes an array of vectors for a vector here, and writes an invalid OpSelect.
        if isinstance(wanted, Array) and "vec" in str(wanted):
            return None
        # wgpu selects only scalars and vectors.
        if self.context.profile.portable and not isinstance(wanted, Vector):
            return None
        first = self.make(wanted, depth)
        second = first if self.context.chance(0.1) else self.make(wanted, depth)
        if isinstance(wanted, Vector) and self.context.chance(0.4):
            selector = self.make(Vector(BOOL, wanted.lanes), depth)
            return widest(f"mix({first}, {second}, {selector})", first, second)
        return widest(f"({self.make(Vector(BOOL), depth)} ? {first} : {second})", first, second)

    def _call(self, wanted: Type, depth: int) -> Value | None:
        found = [f for f in self.context.functions if f.result and contains(f.result, wanted)]
        if not found:
            return None
        function = self.context.pick(found)
        text = self.call(function, min(depth, 1))
        if text is None or function.result is None:
            return None
        return Value(text + self._selectors(function.result, wanted, writing=False))

    def _construct(self, wanted: Type, depth: int) -> Value | None:
        if not isinstance(wanted, Vector):
            items = [self.storable(part, min(depth, 1)) for part in parts(wanted)]
            return Value(f"{wanted}({', '.join(map(str, items))})")
        if wanted.lanes == 1:
            return None
        items, left = [], wanted.lanes
        while left:
            lanes = self.context.between(1, min(left, wanted.lanes - 1))
            items.append(self.make(Vector(wanted.kind, lanes), depth))
            left -= lanes
        if self.context.chance(0.2):
            items = [self.make(Vector(wanted.kind), depth)]
        return widest(f"{wanted}({', '.join(map(str, items))})", *items)

    def _part_of_value(self, wanted: Type, depth: int) -> Value | None:
        """A swizzle, element or member of a computed value, which leaves the rest of it dead."""
        whole = self.context.any_type()
        if isinstance(wanted, Vector) and not contains(whole, wanted):
            whole = Vector(wanted.kind, self.context.between(max(2, wanted.lanes), 4))
        if not contains(whole, wanted):
            return None
        value = self.make(whole, max(depth, 1) if self.context.chance(0.5) else depth)
        return widest(f"({value}){self._selectors(whole, wanted, writing=False)}", value)
