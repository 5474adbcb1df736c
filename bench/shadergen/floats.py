"""The float forms of expressions. Their arithmetic is exact in any order, fused or not."""

from shadergen.context import STORED_FLOAT_BOUND, Context, Value
from shadergen.glsl_types import BOOL, FLOAT, INT, Matrix, Type, Vector
from shadergen.integers import Forms, Make

# Two bits short of a float's 24, so that the sum inside a mix or an fma is exact too.
_EXACT_BELOW = 1 << 22

# Shapes that an optimizer has a rule for. None is larger than 4 (x + y + 2), nor finer than a
# quarter of its operands' step.
_FLOAT_BAIT = [
    "{x} + {zero}",
    "{zero} + {x}",
    "{x} - {zero}",
    "{zero} - {x}",
    "{x} * {zero}",
    "{x} * {one}",
    "{x} * -{one}",
    "{x} / {one}",
    "{zero} / (abs({x}) + {one})",
    "{x} - {x}",
    "{x} + {x}",
    "-(-{x})",
    "-({x} - {y})",
    "{x} + (-{y})",
    "{x} - (-{y})",
    "({x} + {y}) - {y}",
    "({x} + {one}) + {two}",
    "{two} - ({x} + {one})",
    "({x} * {two}) * {two}",
    "({x} * {two}) / {two}",
    "{x} / {two}",
    "{x} / ({two} + {two})",
    "{x} * {two} + {y} * {two}",
    "mix({x}, {y}, {zero})",
    "mix({x}, {y}, {one})",
    "mix({x}, {y}, {one} / {two})",
    "mix({x}, {x}, {one} / {two})",
    "fma({x}, {one}, {y})",
    "fma({x}, {zero}, {y})",
    "fma({x}, {two}, {zero})",
    "abs(abs({x}))",
    "abs(-{x})",
    "min({x}, {x})",
    "min(max({x}, {zero}), {one})",
    "max(min({x}, {zero}), {one})",
    "clamp(clamp({x}, {zero}, {two}), {one}, {two})",
    "mod({x}, {one})",
    "mod({x}, {two})",
    "mod({x}, -{two})",
    "fract({x} / {two})",
    "floor(floor({x} / {two}))",
    "step({x}, {y})",
    "sign({x})",
]


def widest(text: str, *values: Value) -> Value:
    """An expression whose floats each come from one of the values."""
    return Value(text, max(v.bound for v in values), max(v.fraction_bits for v in values))


def rounded(context: Context, wanted: Type, value: Value) -> Value:
    """The value made fit for a variable. Only a vector's can be unfit."""
    text = value.text
    if value.fraction_bits:
        text = f"{context.pick(['floor', 'ceil', 'trunc', 'roundEven'])}({text})"
    if isinstance(wanted, Vector) and value.bound > STORED_FLOAT_BOUND:
        limit = f"{wanted.kind.name}({STORED_FLOAT_BOUND}.0)"
        text = f"clamp({text}, -{limit}, {limit})"
    return Value(text)


def _if_exact(text: str, bound: float, fraction_bits: int) -> Value | None:
    return Value(text, bound, fraction_bits) if bound * 2**fraction_bits < _EXACT_BELOW else None


def _sum_of_products(text: str, terms: int, *factors: Value) -> Value | None:
    bound = float(terms)
    for factor in factors:
        bound *= factor.bound
    return _if_exact(text, bound, sum(factor.fraction_bits for factor in factors))


class FloatForms:
    def __init__(self, context: Context, make: Make) -> None:
        self._context = context
        self._make = make

    def vector_forms(self) -> Forms:
        return {
            self._float_sum: 5,
            self._float_product: 4,
            self._float_bait: 5,
            self._float_function: 2,
            self._dot_or_cross: 1.5,
            self._matrix_product: 2,
            self._to_float: 4,
        }

    def matrix_forms(self) -> Forms:
        return {self._transpose: 3, self._transpose_by_hand: 3, self._resize: 1}

    def _float_sum(self, wanted: Vector, depth: int) -> Value | None:
        left, right = self._make(wanted, depth), self._make(wanted, depth)
        text = f"({left} {self._context.pick('+-')} {right})"
        return _if_exact(text, left.bound + right.bound, widest("", left, right).fraction_bits)

    def _float_product(self, wanted: Vector, depth: int) -> Value | None:
        left = self._make(wanted, depth)
        right = self._make(self._context.pick([wanted, Vector(wanted.kind)]), 0)
        return _sum_of_products(f"({left} * {right})", 1, left, right)

    def _float_bait(self, wanted: Vector, depth: int) -> Value | None:
        x, y = self._make(wanted, depth), self._make(wanted, 0)
        numbers = {name: f"{wanted}({i}.0)" for i, name in enumerate(["zero", "one", "two"])}
        text = self._context.pick(_FLOAT_BAIT).format(x=f"({x})", y=f"({y})", **numbers)
        self._context.cost += 2 * wanted.lanes
        fraction_bits = widest("", x, y).fraction_bits + 2
        return _if_exact(f"({text})", 4 * (x.bound + y.bound + 2), fraction_bits)

    def _float_function(self, wanted: Vector, depth: int) -> Value:
        value = self._make(wanted, depth)
        name = self._context.pick(["-", "abs", "min", "max", "floor", "ceil", "trunc", "roundEven"])
        if name in ("min", "max"):
            other = self._make(wanted, 0)
            return widest(f"{name}({value}, {other})", value, other)
        return widest(f"({name}({value}))", value)

    def _dot_or_cross(self, wanted: Vector, depth: int) -> Value | None:
        if wanted.lanes not in (1, 3):
            return None
        operands = Vector(wanted.kind, self._context.between(2, 4) if wanted.lanes == 1 else 3)
        left, right = self._make(operands, depth), self._make(operands, self._context.pick([-1, 0]))
        name = "dot" if wanted.lanes == 1 else "cross"
        return _sum_of_products(f"{name}({left}, {right})", operands.lanes, left, right)

    def _matrix_product(self, wanted: Vector, depth: int) -> Value | None:
        context = self._context
        if wanted.kind != FLOAT or wanted.lanes == 1:
            return None
        inner = context.between(2, 3)
        vector = self._make(Vector(FLOAT, inner), 0)
        context.cost += 2 * inner * wanted.lanes
        if context.chance(0.3):
            matrix = self._make(Matrix(wanted.lanes, inner), depth)
            return _sum_of_products(f"({vector} * {matrix})", inner, vector, matrix)
        matrix = self._make(Matrix(inner, wanted.lanes), depth)
        if context.chance(0.6):
            return _sum_of_products(f"({matrix} * {vector})", inner, vector, matrix)
        square = self._make(Matrix(inner, inner), context.pick([-1, 0]))
        text = f"({matrix} * {square} * {vector})"
        return _sum_of_products(text, inner * inner, matrix, square, vector)

    def _to_float(self, wanted: Vector, depth: int) -> Value:
        context = self._context
        source = Vector(context.pick(context.kinds), wanted.lanes)
        value = self._make(source, depth)
        if source.kind.is_float:
            return widest(f"{wanted}({value})", value)
        if source.kind == BOOL:
            return Value(f"{wanted}({value})", 1)
        return Value(f"{wanted}(({Vector(INT, wanted.lanes)}({value}) & 31) - 12)", 19)

    def _transpose(self, wanted: Matrix, depth: int) -> Value:
        return Value(f"transpose({self._make(Matrix(wanted.rows, wanted.columns), depth)})")

    def _transpose_by_hand(self, wanted: Matrix, _depth: int) -> Value:
        """Element by element, as some front ends write it, and at times with one slip."""
        context = self._context
        source = self._make(Matrix(wanted.rows, wanted.columns), 0)
        places = [(row, column) for column in range(wanted.columns) for row in range(wanted.rows)]
        if context.chance(0.3):
            places[context.between(0, len(places) - 1)] = context.pick(places)
        context.cost += len(places)
        return Value(f"{wanted}({', '.join(f'({source})[{i}][{j}]' for i, j in places)})")

    def _resize(self, wanted: Matrix, depth: int) -> Value:
        other = Matrix(self._context.between(2, 4), self._context.between(2, 4))
        return Value(f"{wanted}({self._make(other, depth)})")
