"""What differs between the kinds of shader."""

from abc import ABC, abstractmethod

from shadergen.context import Context, Variable
from shadergen.expressions import Expressions
from shadergen.glsl_types import FLOAT, INT, UINT, Array, Type, Vector
from shadergen.statements import Lines, Position, Statements, indent


class Stage(ABC):
    """A stage defines `id`, which numbers the invocations. Each has `cells[id]` to itself."""

    # How many invocations `whittle check` runs.
    invocations: int
    # The cell that expressions read.
    own_cell: str
    # The first and the last statements of `main`.
    start: Lines
    finish: Lines
    # The share of shaders that start with code which all invocations run together.
    together_chance: float

    def __init__(self, context: Context, expressions: Expressions, statements: Statements) -> None:
        self._context = context
        self._expressions = expressions
        self._statements = statements

    @abstractmethod
    def declarations(self) -> Lines:
        """The stage's own globals. Those that expressions may use are declared in the context."""

    @abstractmethod
    def _cooperate(self) -> Lines:
        """Statements that need the other invocations to be at the same place."""

    @abstractmethod
    def let_invocations_end(self) -> None:
        """From now on, new statements may end an invocation wherever they stand."""

    def _cell_members(self, writable: bool) -> list[Variable]:
        members: dict[str, Type] = {
            "reals": Vector(FLOAT, 2),
            "record": self._context.structs[0],
            "numbers": Vector(INT, 3),
            "words": Array(Vector(UINT), 2),
        }
        return [
            Variable(f"{self.own_cell}.{name}", held, writable, in_buffer=True)
            for name, held in members.items()
        ]

    def together(self) -> Lines:
        """Code that every invocation runs to its end."""
        context = self._context
        with context.scope() as scope:
            lines = self._statements.sequence(Position(leave=None), 2)
            lines += self._cooperate()
            lines += self._statements.sequence(Position(leave=None), 1)
            lines += self._statements.observe(scope.variables, 0.7)
        headers = [
            "",
            "if (knobs.x > 1u) ",
            "for (int i = 0; i < (level & 3); i++) ",
            "[[unroll]] for (int i = 0; i < 2; i++) ",
        ]
        return [context.pick(headers) + "{", *indent(lines), "}"]
