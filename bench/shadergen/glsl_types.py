"""The GLSL types that generated shaders use."""

from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Kind:
    """A scalar type."""

    name: str
    vector_prefix: str
    bits: int = 32
    is_integer: bool = False
    is_signed: bool = False
    is_float: bool = False


BOOL = Kind("bool", "bvec")
INT = Kind("int", "ivec", is_integer=True, is_signed=True)
UINT = Kind("uint", "uvec", is_integer=True)
FLOAT = Kind("float", "vec", is_float=True)
COMMON_KINDS = [INT, INT, UINT, UINT, FLOAT, BOOL]
RARE_KINDS = [
    Kind("double", "dvec", 64, is_float=True),
    *(Kind(f"int{bits}_t", f"i{bits}vec", bits, True, True) for bits in (8, 16, 64)),
    *(Kind(f"uint{bits}_t", f"u{bits}vec", bits, True) for bits in (8, 16, 64)),
]


@dataclass(frozen=True)
class Vector:
    """A vector, or with one lane a scalar."""

    kind: Kind
    lanes: int = 1

    def __str__(self) -> str:
        return self.kind.name if self.lanes == 1 else f"{self.kind.vector_prefix}{self.lanes}"


@dataclass(frozen=True)
class Matrix:
    columns: int
    rows: int

    def __str__(self) -> str:
        return f"mat{self.columns}x{self.rows}"


@dataclass(frozen=True)
class Array:
    element: "Type"
    length: int

    def __str__(self) -> str:
        base, bracket, inner = str(self.element).partition("[")
        return f"{base}[{self.length}]{bracket}{inner}"


@dataclass(frozen=True)
class Struct:
    """Its members are called m0, m1 and so on."""

    name: str
    members: tuple["Type", ...]

    def __str__(self) -> str:
        return self.name

    def declaration(self) -> str:
        members = " ".join(f"{member} m{i};" for i, member in enumerate(self.members))
        return f"struct {self.name} {{ {members} }};"


Type = Vector | Matrix | Array | Struct


def parts(whole: Type) -> list[Type]:
    """The types of a constructor's arguments."""
    match whole:
        case Vector(kind, lanes):
            return [Vector(kind)] * lanes
        case Matrix(columns, rows):
            return [Vector(FLOAT, rows)] * columns
        case Array(element, length):
            return [element] * length
        case Struct(_, members):
            return list(members)


@cache
def holds_floats(whole: Type) -> bool:
    if isinstance(whole, Vector):
        return whole.kind.is_float
    return any(holds_floats(part) for part in parts(whole))


@cache
def scalar_count(whole: Type) -> int:
    if isinstance(whole, Vector):
        return whole.lanes
    return sum(scalar_count(part) for part in parts(whole))


@cache
def contains(whole: Type, wanted: Type) -> bool:
    """Whether indices, members and a swizzle that repeats no lane lead to the wanted type."""
    if isinstance(whole, Vector):
        same_kind = isinstance(wanted, Vector) and wanted.kind == whole.kind
        return same_kind and scalar_count(wanted) <= whole.lanes
    return whole == wanted or any(contains(part, wanted) for part in parts(whole))
