"""The integer and Boolean forms of expressions."""

import re
from collections.abc import Callable

from shadergen.context import Context, Value
from shadergen.glsl_types import BOOL, INT, UINT, Kind, Type, Vector, scalar_count

Make = Callable[[Type, int], Value]
Forms = dict[Callable[..., Value | None], float]

# Shapes that an optimizer has a rule for, or nearly so. x and y are operands, c and d constants,
# s and t shift counts, and the rest constants named by their value.
_INTEGER_BAIT = """
    x+0  0+x  x-0  0-x  x*0  x*1  x*-1  x/1  x-x  x^x  x&x  x|x  x+x  x&~x  x|~x  x^~x  x^-1  x&-1
    x|-1  x&0  x|0  -(-x)  ~(~x)  ~x+1  -(x-y)  x+(-y)  x-(-y)  (-x)*(-y)  (x+y)-y  (x-y)+y
    x-(x+y)  x-(x-y)  (x^y)^y  (x&y)|x  (x|y)&x  (x&y)|(x&~y)  ~(x&y)  ~x&~y  (x+c)+d  (x+c)-d
    (c-x)+d  c-(x+d)  c-(d-x)  (x*c)*d  (x+c)*d  x*c+x*d  x*c+y*c  x*y+x  (x+c)+(y+d)  (x+c)-(y+c)
    (x&c)&d  (x|c)|d  (x^c)^d  (x&c)|d  (x|c)&d  (x&c)|(x&d)  x<<0  x>>0  (x<<s)<<t  (x>>s)>>t
    (x<<s)>>s  (x>>s)<<s  (x<<s)>>t  (x>>s)&c  (x<<s)*c  (x*c)<<s  (x+c)<<s  (x&c)>>s  x*P  x/P
    (x*P)/P  (x/P)*P  (x/P)/P  x-(x/P)*P  min(x,x)  max(x,min(x,y))  min(min(x,c),d)
    max(min(x,c),d)
"""

_COMPARISON_BAIT = """
    x?x  x?0  0?x  x?c  c?x  x+c?d  x+c?x  x-y?0  x+c?y+c  x^y?0  x&c?d  x|c?d  -x?c  ~x?~y  x*c?d
    x>>s?c  x?MIN  x?MAX  min(x,c)?d  max(x,y)?x
"""

_BOOLEAN_BAIT = [
    "!(!{p})",
    "{p} && {p}",
    "{p} || !{p}",
    "{p} && !{p}",
    "{p} ^^ {p}",
    "{p} == {k}",
    "{k} != {p}",
    "{p} && {k}",
    "{k} || {p}",
    "{p} ? {k} : {q}",
    "{p} ? {q} : {k}",
    "{p} ? {k} : !{k}",
    "!({p} && {q})",
    "!{p} || !{q}",
    "({p} && {q}) || {p}",
    "!{p} == !{q}",
    "({p} ? 3 : 5) == 3",
    "int({p}) != 0",
]

_COMPARISONS = {
    "<": "lessThan",
    "<=": "lessThanEqual",
    ">": "greaterThan",
    ">=": "greaterThanEqual",
    "==": "equal",
    "!=": "notEqual",
}


def spell(kind: Kind, number: int) -> str:
    bits = number % (1 << kind.bits)
    if kind == UINT:
        return f"{bits}u"
    if kind == INT and abs(number) < 1 << 31:
        return str(number) if number >= 0 else f"({number})"
    return f"{kind.name}({bits:#x}{'ul' if kind.bits == 64 else 'u'})"


def integer_literal(context: Context, kind: Kind) -> str:
    top = 1 << (kind.bits - 1)
    power = 1 << context.between(1, kind.bits - 1)
    edges = [-1, -2, top, top - 1, power, power - 1, -power, context.random.getrandbits(kind.bits)]
    return spell(kind, context.between(0, 7) if context.chance(0.65) else context.pick(edges))


def _avoids_negation(context: Context, kind: Kind) -> bool:
    """wgpu refuses `-x` of an unsigned number, so its users write `0u - x`."""
    return context.profile.portable and not kind.is_signed


def _fill_in(context: Context, make: Make, wanted: Vector, depth: int, bait: str) -> str:
    """Replaces the letters and numbers of a bait with operands."""
    kind = wanted.kind
    top = 1 << (kind.bits - 1)

    def splat(number: int) -> str:
        return spell(kind, number) if wanted.lanes == 1 else f"{wanted}({spell(kind, number)})"

    def shift() -> str:
        return str(context.pick([1, 2, 3, kind.bits // 2, kind.bits - 1]))

    makers: dict[str, Callable[[], object]] = {
        "x": lambda: make(wanted, depth),
        "y": lambda: make(wanted, 0),
        "c": lambda: make(wanted, -1),
        "d": lambda: make(wanted, -1),
        "s": shift,
        "t": shift,
        "P": lambda: splat(context.pick([2, 3, 4, 8, 16])),
        "0": lambda: splat(0),
        "1": lambda: splat(1),
        "-1": lambda: splat(-1),
        "MIN": lambda: splat(top if kind.is_signed else 0),
        "MAX": lambda: splat(top - 1 if kind.is_signed else -1),
    }
    operands: dict[str, str] = {}

    def operand(token: re.Match[str]) -> str:
        if token[0] not in operands:
            operands[token[0]] = f"({makers[token[0]]()})"
        context.cost += wanted.lanes
        return operands[token[0]]

    if _avoids_negation(context, kind):
        bait = re.sub(r"(?m)(^|\()-(?!1)", r"\g<1>0-", bait)
    return re.sub(r"-1|\b(?:[xycdstP01]|MIN|MAX)\b", operand, bait)


class IntegerForms:
    def __init__(self, context: Context, make: Make) -> None:
        self._context = context
        self._make = make

    def forms(self) -> Forms:
        return {
            self._integer_arithmetic: 9,
            self._integer_bait: 5,
            self._integer_unary: 1.5,
            self._shift: 2,
            self._divide: 1,
            self._integer_limit: 1.5,
            self._bit_function: 1,
            self._to_integer: 3,
        }

    def _integer_arithmetic(self, wanted: Vector, depth: int) -> Value:
        context = self._context
        right = Vector(wanted.kind) if context.chance(0.2) else wanted
        operator = context.pick("+++--**&|^^")
        return Value(f"({self._make(wanted, depth)} {operator} {self._make(right, depth)})")

    def _integer_bait(self, wanted: Vector, depth: int) -> Value:
        bait = self._context.pick(_INTEGER_BAIT.split())
        return Value(f"({_fill_in(self._context, self._make, wanted, depth, bait)})")

    def _integer_unary(self, wanted: Vector, depth: int) -> Value:
        operator = self._context.pick(
            ["-", "~", "abs", "sign"][: 4 if wanted.kind.is_signed else 2]
        )
        if operator == "-" and _avoids_negation(self._context, wanted.kind):
            operator = "0u - "
        return Value(f"({operator}({self._make(wanted, depth)}))")

    def _shift(self, wanted: Vector, depth: int) -> Value:
        context = self._context
        count = self._make(Vector(context.pick([INT, UINT]), wanted.lanes), context.pick([-1, 0]))
        operator = context.pick(["<<", ">>"])
        return Value(f"({self._make(wanted, depth)} {operator} ({count} & {wanted.kind.bits - 1}))")

    def _divide(self, wanted: Vector, depth: int) -> Value:
        context, kind = self._context, wanted.kind
        dividend = self._make(wanted, depth)
        divisor = self._make(wanted, context.pick([-1, 0]))
        positive = f"(({divisor} & {spell(kind, 15)}) + {spell(kind, 1)})"
        context.cost += 4 * wanted.lanes
        # wgpu mistranslates the remainder of signed vectors.
        has_remainder = not (context.profile.portable and kind.is_signed and wanted.lanes > 1)
        if has_remainder and context.chance(0.5):
            # Vulkan leaves the remainder of a negative number undefined.
            largest = spell(kind, (1 << kind.bits - kind.is_signed) - 1)
            return Value(f"(({dividend} & {largest}) % {positive})")
        if kind.is_signed and context.chance(0.3):
            return Value(f"({dividend} / ({spell(kind, -1)} - {positive}))")
        return Value(f"({dividend} / {positive})")

    def _integer_limit(self, wanted: Vector, depth: int) -> Value:
        context = self._context
        first, second = self._make(wanted, depth), self._make(wanted, context.pick([-1, 0]))
        if context.chance(0.7):
            return Value(f"{context.pick(['min', 'max'])}({first}, {second})")
        low = context.between(-5 if wanted.kind.is_signed else 0, 5)
        bounds = (spell(wanted.kind, low), spell(wanted.kind, low + context.between(0, 100)))
        return Value(f"clamp({first}, {', '.join(bounds)})")

    def _bit_function(self, wanted: Vector, depth: int) -> Value | None:
        context = self._context
        if wanted.kind.bits != 32:
            return None
        operand = self._make(wanted, depth)
        offset = context.pick([0, 0, 1, 8, 16, 31])
        count = context.pick([0, 1, 32 - offset, context.between(0, 32 - offset)])
        name = context.pick(["bitCount", "findLSB", "findMSB", "bitfieldReverse", "", "", ""])
        if name:
            return Value(f"{wanted}({name}({operand}))")
        if context.chance(0.6):
            return Value(f"bitfieldExtract({operand}, {offset}, {count})")
        return Value(f"bitfieldInsert({operand}, {self._make(wanted, 0)}, {offset}, {count})")

    def _to_integer(self, wanted: Vector, depth: int) -> Value:
        source = Vector(self._context.pick(self._context.kinds), wanted.lanes)
        value = self._make(source, depth)
        if source.kind.is_float:
            # A float is sure to fit only a signed 32-bit integer.
            return Value(f"{wanted}({Vector(INT, wanted.lanes)}({value}))")
        return Value(f"{wanted}({value})")


class BooleanForms:
    def __init__(self, context: Context, make: Make) -> None:
        self._context = context
        self._make = make

    def simple_forms(self) -> Forms:
        """Those whose operands are numbers. Without them most conditions would be constants."""
        return {self._compare: 12, self._test_bit: 8}

    def forms(self) -> Forms:
        return self.simple_forms() | {
            self._comparison_bait: 4,
            self._logic: 4,
            self._boolean_bait: 2,
            self._reduce: 1.5,
            self._compare_whole: 0.5,
        }

    def _comparison(self, lanes: int, left: object, right: object) -> Value:
        operator, function = self._context.pick(list(_COMPARISONS.items()))
        if lanes == 1:
            return Value(f"(({left}) {operator} ({right}))")
        return Value(f"{function}({left}, {right})")

    def _compare(self, wanted: Vector, depth: int) -> Value:
        kinds = [kind for kind in self._context.kinds if kind != BOOL]
        operands = Vector(self._context.pick(kinds), wanted.lanes)
        left, right = self._make(operands, depth), self._make(operands, 0)
        return self._comparison(wanted.lanes, left, right)

    def _test_bit(self, wanted: Vector, depth: int) -> Value:
        """True about half the time, which keeps both sides of a branch in use."""
        words = Vector(UINT, wanted.lanes)
        mask = self._context.pick([1, 1, 2, 3, 4])
        return Value(f"{wanted}(({self._make(words, depth)} + id) & {mask}u)")

    def _comparison_bait(self, wanted: Vector, depth: int) -> Value:
        context = self._context
        operands = Vector(context.pick([k for k in context.kinds if k.is_integer]), wanted.lanes)
        bait = context.pick(_COMPARISON_BAIT.split()).replace("?", "\n")
        left, right = _fill_in(context, self._make, operands, depth, bait).split("\n")
        return self._comparison(wanted.lanes, left, right)

    def _logic(self, wanted: Vector, depth: int) -> Value:
        context = self._context
        first = self._make(wanted, max(depth, context.between(0, 1)))
        if context.chance(0.3):
            return Value(f"(!{first})" if wanted.lanes == 1 else f"not({first})")
        second = self._make(wanted, depth)
        if wanted.lanes > 1:
            return Value(f"{context.pick(['equal', 'notEqual'])}({first}, {second})")
        return Value(f"({first} {context.pick(['&&', '&&', '||', '||', '^^', '=='])} {second})")

    def _boolean_bait(self, wanted: Vector, depth: int) -> Value | None:
        if wanted.lanes > 1:
            return None
        p, q, k = (f"({self._make(wanted, size)})" for size in (max(depth, 1), 0, -1))
        return Value(f"({self._context.pick(_BOOLEAN_BAIT).format(p=p, q=q, k=k)})")

    def _reduce(self, wanted: Vector, depth: int) -> Value | None:
        if wanted.lanes > 1:
            return None
        lanes = self._make(Vector(BOOL, self._context.between(2, 4)), max(depth, 1))
        return Value(f"{self._context.pick(['any', 'all'])}({lanes})")

    def _compare_whole(self, wanted: Vector, _depth: int) -> Value | None:
        if wanted.lanes > 1:
            return None
        operands = self._context.any_type()
        self._context.cost += scalar_count(operands)
        operator = self._context.pick(["==", "!="])
        return Value(f"({self._make(operands, 0)} {operator} {self._make(operands, 0)})")
