"""The ways in which a stage reads its inputs, or leaves them unread."""

from collections.abc import Callable
from random import Random

from pipelinegen.shapes import Array, Matrix, Shape, Vector, parts, scalars, vectors
from pipelinegen.values import Values
from pipelinegen.varyings import PATCH, Varying

_INTERPOLATE_AT = [
    "interpolateAtCentroid({})",
    "interpolateAtOffset({}, vec2(0.25, -0.125))",
    "interpolateAtSample({}, 0)",
]


class Reader:
    """Adds reads of varyings to `values`."""

    def __init__(self, random: Random, values: Values, vertex: Callable[[], str] | None) -> None:
        """`vertex` picks an index into the inputs. Only a fragment shader has none."""
        self._random = random
        self._values = values
        self._vertex = vertex
        self.declarations: list[str] = []
        # What has to run before any of the values is used.
        self.statements: list[str] = []

    def read(self, varying: Varying) -> None:
        random = self._random
        share = random.choice([0, 0.3, 0.6, 1, 1])
        if share or random.random() < 0.5:
            self.declarations += varying.declaration(
                "in", is_arrayed=self._vertex is not None, interpolates=self._vertex is None
            )
        if not share:
            return
        name = varying.name
        if self._vertex and varying.rate != PATCH:
            name += f"[{self._vertex()}]"
        way = 1 if varying.holes else random.random()
        if way < 0.15 and not varying.is_block:
            self.declarations.append(f"{varying.shape.name} {varying.name}_copy;")
            self.statements.append(f"{varying.name}_copy = {name};")
            name = f"{varying.name}_copy"
        elif way < 0.35:
            self._read_anywhere(name, varying.shape)
            share /= 3
        elif way < 0.45 and self._can_interpolate(varying):
            path, vector = random.choice(list(vectors(varying.shape)))
            call = random.choice(_INTERPOLATE_AT).format(name + path)
            self._values.add(vector.scalar, call + random.choice(vector.components))
        for path, scalar in scalars(varying.shape):
            if path not in varying.holes and random.random() < share:
                self._values.add(scalar, name + path)

    def _can_interpolate(self, varying: Varying) -> bool:
        shape = varying.shape.element if isinstance(varying.shape, Array) else varying.shape
        is_float = isinstance(shape, Vector) and shape.scalar == "float"
        return is_float and not self._vertex and not varying.rate

    def _read_anywhere(self, name: str, shape: Shape) -> None:
        """One scalar, through indices that are not constant."""
        while not isinstance(shape, Vector):
            suffix, part = self._random.choice(parts(shape))
            if isinstance(shape, Array | Matrix):
                suffix = f"[{self._values.index(shape.length)}]"
            name, shape = name + suffix, part
        if shape.size > 1 and self._random.random() < 0.3:
            self._values.add(shape.scalar, f"{name}[{self._values.index(shape.size)}]")
        else:
            self._values.add(shape.scalar, name + self._random.choice(shape.components))
