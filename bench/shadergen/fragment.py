"""Fragment shaders: textures, derivatives, quad operations and the three ways to discard.

A helper invocation's stores are dropped, but its values reach its neighbours' derivatives. So
expressions read only memory that nothing writes. What is read from `cells` goes to the trace alone,
which no neighbour sees.
"""

from shadergen.context import STORED_FLOAT_BOUND, Context, Value, Variable
from shadergen.expressions import Expressions
from shadergen.floats import rounded
from shadergen.glsl_types import FLOAT, INT, UINT, Vector
from shadergen.integers import Forms
from shadergen.stage import Stage
from shadergen.statements import Lines, Position, Statements
from shadergen.textures import Textures

# `whittle check` draws each of 16 by 16 pixels once.
_SIDE = 16

_DECLARATIONS = f"""\
#define id (uint(gl_FragCoord.y) * {_SIDE}u + uint(gl_FragCoord.x))
layout(binding = 4) readonly buffer Sources {{ Cell sources[{_SIDE * _SIDE}]; }};
layout(location = 0) flat in ivec3 code;
layout(location = 1) flat in vec2 weights;
layout(location = 0) out uint traced;
layout(location = 1) out ivec4 shade;
"""


class Fragment(Stage):
    invocations = _SIDE * _SIDE
    own_cell = "sources[id]"
    start = ["shade = ivec4(code, gl_FrontFacing);"]
    finish = ["traced = trace;"]
    together_chance = 0.85

    def __init__(self, context: Context, expressions: Expressions, statements: Statements) -> None:
        super().__init__(context, expressions, statements)
        self._textures = Textures(context, expressions.make)
        expressions.more_forms |= self._textures.forms()
        others = [] if context.profile.portable else ["demote", "demote", "terminateInvocation"]
        self._discard = context.pick(["discard", *others])
        # A demoted invocation goes on as a helper, so derivatives stay defined after it.
        if self._discard == "demote":
            self.let_invocations_end()

    def declarations(self) -> Lines:
        own = [
            Variable("code", Vector(INT, 3), writable=False),
            Variable("weights", Vector(FLOAT, 2), writable=False, in_buffer=True),
            Variable("shade", Vector(INT, 4)),
        ]
        self._context.declare_shuffled(own + self._cell_members(writable=False))
        return [_DECLARATIONS, self._textures.declarations]

    def let_invocations_end(self) -> None:
        # Little room is left for the discards that have to wait until now.
        weight = 2 if self._discard == "demote" else 8
        self._statements.more_forms[self._guarded_discard] = weight

    def _guarded_discard(self, _position: Position) -> Lines:
        """Most pixels survive. A store before the discard stays, though a later one follows it."""
        context = self._context
        context.cost += 12
        pixels = f"id % {context.pick([3, 5, 7])}u == {context.between(0, 2)}u"
        guard = f"if ({pixels} && {self._expressions.condition()})"
        first, second = "cells[id].trace = trace;", "cells[id].trace = ~trace;"
        discard = f"{self._discard};"
        forms = [
            [f"{guard} {discard}"],
            [first, f"{guard} {discard}", second],
            [f"{guard} {{ {first} {discard} {second} }}"],
        ]
        return context.pick(forms)

    def _cooperate(self) -> Lines:
        """A value from the neighbours, at times used only in a branch that it must not enter."""
        context = self._context
        lines = []
        for _ in range(context.between(1, 3)):
            wanted = context.any_vector([FLOAT])
            makers: Forms = {self._derivative: 3.0, self._textures.implicit_sample: 2.0}
            # wgpu has no quad operations.
            if context.has_subgroups and not context.profile.portable:
                makers[self._from_the_quad] = 1.5
            value = context.first_made(makers, wanted)
            result = Variable(context.new_name("v"), wanted)
            lines.append(f"{wanted} {result.name} = {rounded(context, wanted, value)};")
            use = self._statements.observe([result], 1)[0]
            if context.chance(0.5):
                lines.append(f"if ((id & {context.pick([1, _SIDE])}u) == 0u) {use}")
            else:
                lines.append(use)
                context.declare(result)
            lines += self._statements.sequence(Position(leave=None), context.between(0, 1))
        return lines

    def _varying(self, wanted: Vector) -> Value:
        """A whole number that differs among the neighbours."""
        value = self._expressions.storable(wanted, 1)
        extra = f"float({self._expressions.make(Vector(UINT), 0)} * id & 7u)"
        if self._discard == "demote" and self._context.chance(0.3):
            extra = "float(helperInvocationEXT())"
        self._context.cost += 10
        return Value(f"({value} + {extra})", STORED_FLOAT_BOUND + 7)

    def _derivative(self, wanted: Vector) -> Value:
        # A driver may choose the pixels for the other kinds of derivative.
        name = self._context.pick(["dFdxFine", "dFdyFine", "fwidthFine"])
        value = self._varying(wanted)
        return Value(f"{name}({value})", 4 * value.bound)

    def _from_the_quad(self, wanted: Vector) -> Value:
        value = self._varying(wanted)
        forms = [
            f"subgroupQuadSwap{way}({value})" for way in ("Horizontal", "Vertical", "Diagonal")
        ]
        forms.append(f"subgroupQuadBroadcast({value}, {self._context.between(0, 3)}u)")
        return Value(self._context.pick(forms), value.bound)
