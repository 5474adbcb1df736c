"""Chooses the variables between two stages, and declares them."""

from dataclasses import dataclass, field
from random import Random

from pipelinegen.shapes import (
    Array,
    Matrix,
    Shape,
    Struct,
    Vector,
    can_be_interpolated,
    locations,
    parts,
    scalars,
    struct_definitions,
)

PATCH, PER_PRIMITIVE = "patch", "perprimitiveEXT"

_MAX_LOCATIONS = 20
_INTERPOLATIONS = ["", "", "", "", "flat", "flat", "noperspective"]
_OFF_CENTRE = ["centroid", "sample", "noperspective centroid"]
_WIDE, _NARROW = ["double", "uint64_t"], ["float16_t", "int16_t"]
_OTHER_WIDTHS = _WIDE + _NARROW


@dataclass
class Varying:
    name: str
    shape: Shape
    location: int
    component: int = 0
    # PATCH, PER_PRIMITIVE, or nothing for a value of each vertex.
    rate: str = ""
    # One for each member of a block, and otherwise one.
    interpolations: list[str] = field(default_factory=lambda: [""])
    is_block: bool = False
    # The paths of scalars that are neither written nor read.
    holes: frozenset[str] = frozenset()
    precision: str = ""
    is_invariant: bool = False
    xfb_offset: int | None = None

    def declaration(self, direction: str, *, is_arrayed: bool, interpolates: bool) -> list[str]:
        layout = f"location = {self.location}"
        if self.component:
            layout += f", component = {self.component}"
        if direction == "out" and self.xfb_offset is not None:
            layout += f", xfb_buffer = 0, xfb_offset = {self.xfb_offset}"
        invariant = "invariant" if self.is_invariant and direction == "out" else ""
        head = f"layout({layout}) {invariant} {self.rate}"
        name = self.name + ("[]" if is_arrayed and self.rate != PATCH else "")
        qualifiers = [each if interpolates else "" for each in self.interpolations]
        if self.is_block:
            members = " ".join(
                f"{qualifier} {part.name} {suffix[1:]};"
                for qualifier, (suffix, part) in zip(qualifiers, parts(self.shape), strict=True)
            )
            line = f"{head} {direction} {self.shape.name}_block {{ {members} }} {name};"
        else:
            line = f"{head} {qualifiers[0]} {direction} {self.precision} {self.shape.name} {name};"
        return [*struct_definitions(self.shape), " ".join(line.split())]


class _Chooser:
    def __init__(self, random: Random, prefix: str, rates: list[str]) -> None:
        self._random = random
        self._prefix = prefix
        self._rates = rates
        self._structs = 0
        self._varyings: list[Varying] = []
        # Each seed stresses another mixture.
        self._composite_chance = random.choice([0, 0.2, 0.5])
        self._scalars = ["float"] * random.choice([3, 12]) + ["int", "uint"]
        # Lavapipe cannot run 16-bit varyings, so they are rare.
        self._scalars += random.choices([[], _WIDE, _NARROW], [87, 12, 1])[0] * 2
        self._interpolations = _INTERPOLATIONS + (_OFF_CENTRE if random.random() < 0.3 else [])

    def choose(self) -> list[Varying]:
        random = self._random
        location = 0
        for _ in range(random.randint(2, 10)):
            location += random.random() < 0.15
            shape = self._shape(depth=2)
            if location + locations(shape) <= _MAX_LOCATIONS:
                self._add(shape, location)
                location += locations(shape)
        return self._varyings

    def _shape(self, depth: int) -> Shape:
        random = self._random
        if depth == 0 or random.random() >= self._composite_chance:
            scalar, size = random.choice(self._scalars), random.randint(1, 4)
            # Lavapipe misplaces a mesh shader's outputs if they hold vectors of two locations.
            is_limited = scalar in _WIDE and PER_PRIMITIVE in self._rates
            return Vector(scalar, min(size, 2) if is_limited else size)
        kind = random.random()
        if kind < 0.2:
            return Matrix(Vector("float", random.randint(2, 4)), random.randint(2, 3))
        if kind < 0.55:
            element = self._shape(depth - 1)
            # GLSL has no arrays of structs or of arrays between some stages.
            return (
                element
                if isinstance(element, Struct | Array)
                else Array(element, random.randint(1, 3))
            )
        members = tuple(self._shape(depth - 1) for _ in range(random.randint(1, 4)))
        self._structs += 1
        return Struct(f"{self._prefix.upper()}{self._structs}", members)

    def _interpolation(self, shape: Shape) -> str:
        return self._random.choice(self._interpolations) if can_be_interpolated(shape) else "flat"

    def _add(self, shape: Shape, location: int) -> None:
        random = self._random
        varying = Varying(self._next_name(), shape, location, rate=random.choice(self._rates))
        members = [part for _, part in parts(shape)]
        # Only a block may hold arrays and structs at every stage.
        varying.is_block = isinstance(shape, Struct) and (
            random.random() < 0.5 or any(isinstance(each, Struct | Array) for each in members)
        )
        interpolated = members if varying.is_block else [shape]
        varying.interpolations = [self._interpolation(each) for each in interpolated]
        if varying.rate:
            varying.interpolations = [
                "flat" if varying.rate == PER_PRIMITIVE and not can_be_interpolated(each) else ""
                for each in interpolated
            ]
        # Lavapipe mixes up per-primitive outputs after a location that is never written.
        may_have_holes = varying.rate != PER_PRIMITIVE or locations(shape) == 1
        if random.random() < 0.12 and may_have_holes:
            varying.holes = frozenset(path for path, _ in scalars(shape) if random.random() < 0.5)
        if isinstance(shape, Vector) and shape.scalar == "float":
            varying.precision = "mediump" if random.random() < 0.1 else ""
            varying.is_invariant = random.random() < 0.08
        self._varyings.append(varying)
        self._share_locations(varying)

    def _share_locations(self, first: Varying) -> None:
        """Puts more variables into the components that a vector, or an array of them, leaves."""
        shape = first.shape
        vector = shape.element if isinstance(shape, Array) else shape
        if not isinstance(vector, Vector) or vector.scalar in _OTHER_WIDTHS:
            return
        component = vector.size
        while component < 4 and self._random.random() < 0.3:
            component = self._random.randint(component, 3)
            neighbour = Vector(vector.scalar, self._random.randint(1, 4 - component))
            self._varyings.append(
                Varying(
                    self._next_name(),
                    Array(neighbour, shape.length) if isinstance(shape, Array) else neighbour,
                    first.location,
                    component,
                    first.rate,
                    first.interpolations,
                )
            )
            component += neighbour.size

    def _next_name(self) -> str:
        return f"{self._prefix}{len(self._varyings)}"


def choose_varyings(random: Random, prefix: str, rates: list[str]) -> list[Varying]:
    """Their names start with `prefix`, and each has one of the rates."""
    return _Chooser(random, prefix, rates).choose()


def capture_some(random: Random, varyings: list[Varying]) -> None:
    """Declares transform feedback for some of them."""
    offset = 0
    for varying in varyings:
        types = [scalar for _, scalar in scalars(varying.shape)]
        is_plain = not varying.holes and not isinstance(varying.shape, Struct)
        if is_plain and not set(types) & set(_OTHER_WIDTHS) and random.random() < 0.4:
            varying.xfb_offset = offset
            offset += 4 * len(types)
