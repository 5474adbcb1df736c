"""Seeded random OpenCL C kernels: gotos, nested loops, switches, calls, private memory, barriers.

They have no undefined behaviour, and a count bounds every loop.
"""

import random
from dataclasses import dataclass, replace

_PRELUDE = """typedef struct { uint first; uint pair[2]; uchar small; } Record;

static uint digest(Record record, uchar extra) {
  record.first += extra;
  if (record.small > 99) return record.first;
  record.pair[extra & 1] ^= record.first;
  return record.pair[0] * 3 + record.pair[1];
}

static uint *pick(uint *one, uint *other, uint which) {
  if (which & 8) return one;
  *other += 1;
  return other;
}
"""
_FUNCTION = """{qualifier} uint {name}(uint a, uint b) {{
  uint c = a ^ 5, d = b + 9, trips = 0, i0 = 0, i1 = 0, i2 = 0, i3 = 0, *p = &d;
  uint table[4] = {{a, b, 3, 4}};
  uint4 v = (uint4)(a, 1, b, 2);
  Record record;
  record.first = b, record.pair[0] = 7, record.pair[1] = a, record.small = 1;
{body}
  return a + b * 3 + c * 5 + d * 7 + table[a & 3] + v.x + v.w + record.first + record.pair[1];
}}
"""
_KERNEL = """kernel void {name}(global uint *out, uint given) {{
  local uint shared[64];
  const uint own = get_local_id(1) * get_local_size(0) + get_local_id(0);
  uint value = {name}_0(own * 2654435761u, given);
  for (uint round = 0; round < given; ++round) {{
    shared[own] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value += shared[(own + round + 1) % 64];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (round == 2) break;
  }}
  out[own] = value;
}}
"""
_FUNCTIONS = 3
_QUALIFIERS = ["static", "static", "", "static __attribute__((noinline))"]
_EXPRESSIONS = [
    "({} + {})",
    "({} ^ {})",
    "({} * 2654435761u + {})",
    "({} >> ({} & 15))",
    "min({}, {})",
    "rotate({}, {})",
    "({} / ({} | 1))",
    "(uint)((int)({} & 255) * -3 + (int)({} & 1023))",
    "(uint)fmax(sqrt((float)({} & 4095)), (float)({} & 31))",
    "({} & 16 ? 11u : {})",
]
_STEPS = [
    "table[{0} & 3] += {1};",
    "v = v.yzwx + (uint4)({0}, 0, {1}, 1);",
    "v.y ^= {0} + {1};",
    "vstore2(v.xz + vload2({0} & 1, table), {1} & 1, table);",
    "record.pair[1] += {0}; record.small = (uchar){1};",
    "a += digest(record, (uchar){0}) + {1};",
    "p = pick(&c, table + ({0} & 3), {1});",
    "*p += {0} ^ {1};",
    "b ^= b < 32 && ({0} >> b & 1) ? {1} : 3;",
    "c += a & 3 ? {0} % (a & 3) : {1};",
]


@dataclass(frozen=True)
class _Place:
    depth: int = 0
    labels: tuple[str, ...] = ()  # Those ahead, in the blocks around.
    can_break: bool = False
    can_continue: bool = False


class _Writer:
    def __init__(self, rng: random.Random, callee: str | None, is_reducible: bool) -> None:
        self.rng, self.callee, self.is_reducible = rng, callee, is_reducible
        self.labels = 0

    def label(self) -> str:
        self.labels += 1
        return f"l{self.labels}"

    def value(self, depth: int = 2) -> str:
        if depth == 0 or self.rng.random() < 0.3:
            leaves = ["a", "b", "c", "d", "i0", "i1", "v.y", "table[1]", "record.pair[1]", "7u"]
            return self.rng.choice(leaves)
        return self.rng.choice(_EXPRESSIONS).format(self.value(depth - 1), self.value(depth - 1))

    def condition(self) -> str:
        tests = [f"({self.value(1)} * 40503u >> 9 & {self.rng.choice([1, 3])})" for _ in range(3)]
        forms = ["{0}", "!{0}", "{0} && {1}", "!{0} || !{1}", "{0} && (!{1} || {2})"]
        return self.rng.choice(forms).format(*tests)

    def block(self, place: _Place) -> str:
        end = self.label()
        inside = replace(place, depth=place.depth + 1, labels=(*place.labels, end))
        count = self.rng.randint(1, 3) if place.depth else 5
        statements = "\n".join(self.statement(inside) for _ in range(count))
        return f"{{\n{statements}\n{end}:;\n}}"

    def statement(self, place: _Place) -> str:
        kinds = [self.assignment, self.assignment, self.step, self.jump]
        if place.depth < 4:
            kinds += [self.branch, self.loop, self.loop, self.switch][: 5 - place.depth]
        return self.rng.choice(kinds)(place)

    def assignment(self, _place: _Place) -> str:
        target = self.rng.choice("abcd")
        if self.callee and self.rng.random() < 0.15:
            return f"{target} += {self.callee}({self.value(0)}, {self.value(0)});"
        return f"{target} = {target} * 31 + {self.value()};"

    def step(self, _place: _Place) -> str:
        return self.rng.choice(_STEPS).format(self.value(1), self.value(1))

    def jump(self, place: _Place) -> str:
        jumps = [f"goto {label};" for label in place.labels] + [f"return {self.value()} + a;"]
        jumps += ["break;"] * 2 * place.can_break + ["continue;"] * 2 * place.can_continue
        first = self.assignment(place) if self.rng.random() < 0.5 else ""
        return f"if ({self.condition()}) {{ {first} {self.rng.choice(jumps)} }}"

    def branch(self, place: _Place) -> str:
        otherwise = f" else {self.block(place)}" if self.rng.random() < 0.5 else ""
        return f"if ({self.condition()}) {self.block(place)}{otherwise}"

    def loop(self, place: _Place) -> str:
        inside = replace(place, can_break=True, can_continue=True)
        goes_on = f"trips++ < 24 && ({self.condition()})"
        counter, kind = f"i{place.depth}", self.rng.randrange(5)
        if kind < 2:
            bound = self.rng.choice(["1", "2", "3", "(b & 3)"])
            hint = self.rng.choice(["", "", "#pragma unroll\n", "#pragma nounroll\n"])
            header = f"for ({counter} = 0; {counter} < {bound}; ++{counter})"
            return f"{hint}{header} {self.block(inside)}"
        if kind == 2:
            return f"while ({goes_on}) {self.block(inside)}"
        if kind == 3:
            return f"do {self.block(inside)} while ({goes_on});"
        start, middle = self.label(), self.label()
        side_entry = "" if self.is_reducible else f"if ({self.condition()}) goto {middle};\n"
        again = f"if ({goes_on}) goto {start};"
        first, second = self.block(place), self.block(place)
        return f"{side_entry}{start}: {first}\n{again}\n{middle}: {second}\n{again}"

    def switch(self, place: _Place) -> str:
        inside = replace(place, can_break=True)
        arms = [
            f"{label} {self.block(inside)} {self.rng.choice(['break;', 'break;', ''])}"
            for label in self.rng.sample(["case 0: case 5:", "case 1:", "case 2:", "default:"], 3)
        ]
        return f"switch ({self.value()} & 7) {{\n" + "\n".join(arms) + "\n}"


def random_kernel_source(seed: int) -> str:
    """One kernel, for a work-group of 64 items. One seed in eight has irreducible loops."""
    rng, name = random.Random(seed), f"k{seed}"
    parts, callee = [_PRELUDE], None
    for number in reversed(range(_FUNCTIONS)):
        body = _Writer(rng, callee, is_reducible=seed % 8 != 7).block(_Place())
        callee = f"{name}_{number}"
        parts.append(_FUNCTION.format(qualifier=rng.choice(_QUALIFIERS), name=callee, body=body))
    return "\n".join([*parts, _KERNEL.format(name=name)])
