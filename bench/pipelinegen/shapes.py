"""The types of varyings."""

from collections.abc import Iterator
from dataclasses import dataclass

_VECTOR_PREFIXES = {
    "float": "",
    "int": "i",
    "uint": "u",
    "double": "d",
    "float16_t": "f16",
    "int16_t": "i16",
    "uint64_t": "u64",
}


@dataclass(frozen=True)
class Vector:
    scalar: str
    size: int

    @property
    def name(self) -> str:
        return self.scalar if self.size == 1 else f"{_VECTOR_PREFIXES[self.scalar]}vec{self.size}"

    @property
    def is_wide(self) -> bool:
        return self.scalar in ("double", "uint64_t")

    @property
    def components(self) -> list[str]:
        return [""] if self.size == 1 else [f".{letter}" for letter in "xyzw"[: self.size]]


@dataclass(frozen=True)
class Matrix:
    element: Vector
    length: int

    @property
    def name(self) -> str:
        return f"mat{self.length}x{self.element.size}"


@dataclass(frozen=True)
class Array:
    element: "Shape"
    length: int

    @property
    def name(self) -> str:
        base, bracket, inner = self.element.name.partition("[")
        return f"{base}[{self.length}]{bracket}{inner}"


@dataclass(frozen=True)
class Struct:
    name: str
    members: tuple["Shape", ...]


Shape = Vector | Matrix | Array | Struct


def parts(shape: Shape) -> list[tuple[str, Shape]]:
    """The members, elements or columns, each with the suffix that selects it."""
    if isinstance(shape, Vector):
        return []
    if isinstance(shape, Struct):
        return [(f".m{index}", member) for index, member in enumerate(shape.members)]
    return [(f"[{index}]", shape.element) for index in range(shape.length)]


def vectors(shape: Shape, path: str = "") -> Iterator[tuple[str, Vector]]:
    if isinstance(shape, Vector):
        yield path, shape
    for suffix, part in parts(shape):
        yield from vectors(part, path + suffix)


def scalars(shape: Shape) -> list[tuple[str, str]]:
    """The path and the type of each."""
    return [(path + c, vector.scalar) for path, vector in vectors(shape) for c in vector.components]


def locations(shape: Shape) -> int:
    return sum(2 if vector.is_wide and vector.size > 2 else 1 for _, vector in vectors(shape))


def can_be_interpolated(shape: Shape) -> bool:
    return all(vector.scalar == "float" for _, vector in vectors(shape))


def struct_definitions(shape: Shape) -> list[str]:
    """Inner ones first."""
    found = [line for _, part in parts(shape) for line in struct_definitions(part)]
    if isinstance(shape, Struct):
        members = " ".join(f"{part.name} {suffix[1:]};" for suffix, part in parts(shape))
        found.append(f"struct {shape.name} {{ {members} }};")
    return list(dict.fromkeys(found))
