"""What the generator knows at one point of a shader."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from shadergen.glsl_types import COMMON_KINDS, RARE_KINDS, Array, Kind, Matrix, Struct, Type, Vector

T = TypeVar("T")

# A float in a variable is a whole number of at most this magnitude.
STORED_FLOAT_BOUND = 60


@dataclass(frozen=True)
class Profile:
    """The kind of shader to make."""

    # The file extension of the stage: "comp" or "frag".
    stage: str = "comp"
    # Keeps to what wgpu loads and Direct3D and Metal can express.
    portable: bool = False


@dataclass(frozen=True)
class Value:
    """An expression. Its floats are multiples of 2**-fraction_bits, no larger than the bound."""

    text: str
    bound: float = STORED_FLOAT_BOUND
    fraction_bits: int = 0

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    writable: bool = True
    # In a buffer, floats start as anything finite, and have to be rounded when they are read.
    in_buffer: bool = False


@dataclass(frozen=True)
class Function:
    name: str
    result: Type | None
    parameters: tuple[tuple[str, Type], ...]  # Each with its qualifier.
    cost: int


@dataclass
class Scope:
    variables: list[Variable] = field(default_factory=list)
    # Expressions to write again, each with its cost.
    repeatable: list[tuple[Type, Value, int]] = field(default_factory=list)


class Context:
    def __init__(self, seed: int, profile: Profile) -> None:
        self.random = random.Random(seed)
        self.profile = profile
        has_rare_kind = not profile.portable and self.chance(0.3)
        self.kinds = COMMON_KINDS + ([self.pick(RARE_KINDS)] * 3 if has_rare_kind else [])
        self.has_subgroups = False
        self.structs: list[Struct] = []
        self.functions: list[Function] = []
        self.scopes = [Scope()]
        # An estimate of the code so far, once calls are inlined and loops unrolled. It stands for
        # the driver's compile time, which is most of what a shader costs to test.
        self.cost = 0
        self.cost_limit = 0
        self._names = 0
        # A shader that seldom read a variable would fold away in the front end.
        self._emphasis: dict[str, float] = {"_read": 1.5}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def pick_recent(self, choices: Sequence[T]) -> T:
        """Prefers the end of the sequence, so that new values get used."""
        return choices[-1 - int(len(choices) * self.random.random() ** 2.5)]

    def first_made(self, makers: dict[Callable[..., T | None], float], *arguments: object) -> T:
        """Tries makers by weight until one applies.

        Each shader stresses some makers and all but drops others. Rare combinations come up far
        more often that way than with one fixed mixture.
        """
        for maker in makers:
            if maker.__name__ not in self._emphasis:
                self._emphasis[maker.__name__] = self.pick([0.1, 1, 1, 1, 4])
        weights = [weight * self._emphasis[maker.__name__] for maker, weight in makers.items()]
        while True:
            made = self.random.choices(list(makers), weights)[0](*arguments)
            if made is not None:
                return made

    def new_name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def has_room(self, cost: int = 0) -> bool:
        return self.cost + cost < self.cost_limit

    @contextmanager
    def scope(self, *variables: Variable) -> Iterator[Scope]:
        self.scopes.append(Scope(list(variables)))
        yield self.scopes[-1]
        self.scopes.pop()

    def declare(self, variable: Variable) -> Variable:
        self.scopes[-1].variables.append(variable)
        return variable

    def declare_shuffled(self, variables: list[Variable]) -> None:
        """Later variables are picked more often, so their order is left to chance."""
        self.scopes[-1].variables += variables
        self.random.shuffle(self.scopes[-1].variables)

    def variables(self) -> list[Variable]:
        return [variable for scope in self.scopes for variable in scope.variables]

    def any_vector(self, kinds: Sequence[Kind] = ()) -> Vector:
        return Vector(self.pick(kinds or self.kinds), self.pick([1, 1, 1, 1, 2, 3, 4]))

    def any_type(self) -> Type:
        roll = self.random.random()
        if roll < 0.72:
            return self.any_vector()
        if roll < 0.77:
            return Matrix(self.between(2, 3), self.between(2, 3))
        if roll < 0.87 and self.structs:
            return self.pick(self.structs)
        if roll < 0.89:
            return Array(Array(Vector(self.pick(self.kinds)), 2), 2)
        if roll < 0.91 and self.structs:
            return Array(self.structs[0], 2)
        return Array(Vector(self.pick(self.kinds), self.pick([1, 1, 2])), self.between(1, 4))
