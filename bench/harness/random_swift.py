"""Seeded random Swift functions of three Doubles, with values that stay small and finite."""

import random
from collections.abc import Callable

from harness.random_kinds import Kind

PRELUDE = """
struct Pair: Differentiable {
  var a: Double
  var b: Double
  func blend(_ t: Double) -> Double { a * t + b }
  mutating func turn(_ t: Double) { a = sin(b * t) + a }
}
struct Bag: Differentiable {
  var items: [Double]
  var pair: Pair
}
func nest(_ x: Double, _ y: Double, _ n: Int) -> Double {
  if n == 0 { return y }
  return sin(nest(y, x * y, n - 1)) + x
}
func split(_ x: Double, _ y: Double) -> (Double, Double) { (x * y, x - y) }
func damp(_ x: inout Double, by y: Double) { x = x / (y * y + 1) }
"""

SIGNATURE = "(_ x: Double, _ y: Double, _ z: Double) -> Double"

# In the templates a, b and c stand for values, v for a variable, and i and j for indices.
COMMON_VALUES = [
    "{a} + {b}",
    "{a} - {b}",
    "tanh({a}) * {b}",
    "sin({a} * {b})",
    "{a} / (cos({b}) + 2)",
    "-{a}",
    "exp(sin({a}))",
    "log({a} * {a} + 1)",
    "sqrt({a} * {a} + 1)",
    "pow(cos({a}) + 2, tanh({b}))",
    "atan({a}) * 0.5",
    "{a} < {b} ? {c} : {a}",
    "nest(sin({a}), cos({b}), {j} + 1)",
    "pair.blend(sin({a}))",
    "Pair(a: {a}, b: {b}).blend(0.5)",
    "split({a}, sin({b})).{i}",
    "list[{j}]",
    "bag.items[{i}] - bag.pair.b",
    "list.differentiableReduce(0) {{ sin($0) + $1 }}",
]
COMMON_STEPS = [
    "{v} += sin({a})",
    "{v} -= cos({a})",
    "{v} *= tanh({a})",
    "damp(&{v}, by: {k})",
    "pair.a = {a}",
    "pair.turn({a})",
    "pair = Pair(a: {a}, b: pair.a)",
    "list = [{a}, {b}, 0.5]",
    "list.append({a})",
    "list = list.differentiableMap {{ sin($0) }}",
    "bag = Bag(items: list, pair: pair)",
    "bag.pair.b = {a}",
]
# What Swift's own differentiation mostly refuses. Only some functions use these.
WIDER_VALUES = [
    "abs({a})",
    "max({a}, {b})",
    "min({a}, {b})",
    "list.map {{ sin($0 * {k}) }}.reduce(0, +)",
    "list.max()!",
    "list.last! * 0.5",
    "hypot({a}, cos({b}) + 2)",
    "zip(list, bag.items).reduce({a}) {{ $0 + sin($1.0 * $1.1) }}",
]
WIDER_STEPS = [
    "list[{j}] = {a}",
    "list[{j}] *= sin({a})",
    "bag.items[{i}] += cos({a})",
    "list.swapAt(0, {j})",
    "list.reverse()",
    "for item in list {{ {v} = sin({v}) + item }}",
    "(p, q) = split(sin(q), {a})",
    "list.forEach {{ {v} += sin($0) }}",
]
MAX_DEPTH = 3
# So that about half of a function's statements are of its kind.
KIND_WEIGHT = 3


class _Writer:
    def __init__(self, seed: int, kind: Kind) -> None:
        self.random = random.Random(seed)
        is_wide = seed % 4 == 0
        self.values = COMMON_VALUES + WIDER_VALUES * is_wide + kind.values * KIND_WEIGHT
        self.steps = COMMON_STEPS + WIDER_STEPS * is_wide + kind.steps * KIND_WEIGHT
        self.names = 0

    def fresh(self) -> str:
        self.names += 1
        return f"t{self.names}"

    def fill(self, template: str, constants: list[str]) -> str:
        choose = self.random.choice
        a, b, c = (choose([*constants, "p", "q", "r"]) for _ in range(3))
        i, j = self.random.randrange(2), self.random.randrange(3)
        return template.format(a=a, b=b, c=c, i=i, j=j, v=choose("pqr"), k=choose(constants))

    def block(self, constants: list[str], depth: int, in_loop: bool) -> list[str]:
        constants = list(constants)
        lines: list[str] = []
        kinds: list[Callable[[list[str], int, bool], list[str]]] = [self.assign, self.step] * 2
        if depth < MAX_DEPTH:
            kinds += [self.branch, self.loop]
        for _ in range(self.random.randint(4, 7) if depth == 0 else self.random.randint(1, 3)):
            lines += self.random.choice(kinds)(constants, depth, in_loop)
        return ["  " + line for line in lines]

    def assign(self, constants: list[str], _depth: int, _in_loop: bool) -> list[str]:
        name = self.fresh()
        value = self.fill(self.random.choice(self.values), constants)
        constants.append(name)
        return [f"let {name}: Double = {value}", f"{self.random.choice('pqr')} = {name}"]

    def step(self, constants: list[str], _depth: int, _in_loop: bool) -> list[str]:
        return [self.fill(self.random.choice(self.steps), constants)]

    def branch(self, constants: list[str], depth: int, in_loop: bool) -> list[str]:
        lines = [self.fill("if {a} < {b} + 0.1 {{", constants)]
        lines += self.block(constants, depth + 1, in_loop)
        if self.random.random() < 1 / 4:
            exits = ["break", "continue"] if in_loop else ["return p * q + r"]
            lines.append("  " + self.random.choice(exits))
        elif self.random.random() < 1 / 2:
            lines += ["} else {", *self.block(constants, depth + 1, in_loop)]
        return [*lines, "}"]

    def loop(self, constants: list[str], depth: int, _in_loop: bool) -> list[str]:
        count, name = self.random.randint(0, 3), self.fresh()
        head = self.random.choice(
            [
                [f"for _ in 0..<{count} {{"],
                [f"var {name} = {count}", f"while {name} > 0 {{", f"  {name} -= 1"],
            ]
        )
        return [*head, *self.block(constants, depth + 1, in_loop=True), "}"]


def random_function(seed: int, kind: Kind) -> str:
    """The source of the function `f<seed>`, which needs the PRELUDE and that of its kind."""
    name = f"g{seed}" if kind.wrappers else f"f{seed}"
    lines = [
        f"func {name}{SIGNATURE} {{",
        "  var p = x, q = y, r = 0.5",
        "  var pair = Pair(a: z, b: 1.5)",
        "  var list = [y, z, 0.25]",
        "  var bag = Bag(items: [x, 1], pair: pair)",
        *(f"  {line}" for line in kind.variables),
        *_Writer(seed, kind).block(["x", "y", "z"], depth=0, in_loop=False),
        "  let scalars: Double = p * q + r",
        "  let parts: Double = pair.a * list[1] + bag.items[0] * bag.pair.b",
        f"  return scalars + parts + {kind.result}" if kind.result else "  return scalars + parts",
        "}",
    ]
    if kind.wrappers:
        wrapper = kind.wrappers[seed % len(kind.wrappers)].format(g=name)
        lines.append(f"func f{seed}{SIGNATURE} {{ {wrapper} }}")
    return "\n".join(lines) + "\n"
