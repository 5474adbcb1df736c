"""Expressions for a stage to write. Each is a `float` from -4 to 4, or any `uint`."""

from random import Random

FLOAT, UINT = "float", "uint"

# Every stage starts with these. A resource that no output needs is left for the optimizer to drop.
RESOURCES = """\
precision highp float;
precision highp int;
layout(constant_id = 0) const bool SWITCH = true;
layout(constant_id = 1) const uint COUNT = 2u;
layout(constant_id = 2) const float GAIN = 0.5;
layout(binding = 0) uniform Frame { vec4 tint; uvec4 knobs; };
layout(binding = 1) uniform Material { mat2 turn; uint mode; };
layout(binding = 2) uniform sampler2D picture;
layout(push_constant) uniform Push { float scale; uint flags; };
float tame(float x) { return clamp(x, -4.0, 4.0); }"""

_SPECIALIZED = {
    FLOAT: ["GAIN", "(SWITCH ? 1.0 : -0.5)", "float(COUNT & 3u)"],
    UINT: ["COUNT", "(COUNT * 3u)", "(SWITCH ? 5u : 0u)"],
}
_UNIFORM = {
    FLOAT: [
        *(f"tame({name})" for name in ("tint.x", "tint.y", "tint.w", "turn[1].x", "scale")),
        "tame(texelFetch(picture, ivec2(1, 2), 0).y)",
    ],
    UINT: ["knobs.x", "knobs.z", "mode", "flags"],
}


def kind_of(scalar: str) -> str:
    """What a varying of this type is made from. A 16-bit float is exact only from an integer."""
    return FLOAT if scalar in ("float", "double") else UINT


def converted_to(scalar: str, value: str) -> str:
    if scalar == "float16_t":
        return f"float16_t(float({value} & 255u))"
    # Without the call, glslang may convert a specialization constant as only SPIR-V 1.4 allows.
    if scalar == "uint64_t":
        return f"(uint64_t(max({value}, 1u)) * 0x300000001ul)"
    if scalar == "int16_t":
        return f"int16_t(min({value}, 999u))"
    return value if scalar in (FLOAT, UINT) else f"{scalar}({value})"


def converted_from(scalar: str, value: str) -> str:
    if scalar == "uint64_t":
        return f"uint({value} >> 8)"
    return value if scalar in (FLOAT, UINT) else f"{kind_of(scalar)}({value})"


class Values:
    def __init__(self, random: Random) -> None:
        self._random = random
        # By kind, what may differ between invocations.
        self.inputs: dict[str, list[str]] = {FLOAT: [], UINT: []}

    def add(self, scalar: str, value: str) -> None:
        self.inputs[kind_of(scalar)].append(converted_from(scalar, value))

    def constant(self, kind: str) -> str:
        if kind == UINT:
            return f"{self._random.choice([0, 0, 1, 2, 7, 300, 0xFFFFFFFF])}u"
        return f"({self._random.choice([0.0, 0.0, 1.0, 1.0, 0.5, -2.0, 0.3, -1.7, 3.25])})"

    def specialized(self, kind: str) -> str:
        return self._random.choice(_SPECIALIZED[kind])

    def uniform(self, kind: str) -> str:
        return self._random.choice(_UNIFORM[kind])

    def input(self, kind: str) -> str:
        return self._random.choice(self.inputs[kind] or _UNIFORM[kind])

    def computed(self, kind: str, depth: int = 2) -> str:
        random = self._random
        if depth == 0 or random.random() < 0.3:
            sources = [self.input] * 6 + [self.uniform, self.uniform, self.constant]
            return random.choice([*sources, self.specialized])(kind)
        a, b = self.computed(kind, depth - 1), self.computed(kind, depth - 1)
        if random.random() < 0.15:
            return f"({self.condition()} ? {a} : {b})"
        if kind == UINT:
            return f"({a} {random.choice('+-^*|')} {b})"
        forms = ["(({} + {}) * 0.5)", "({} * 0.75 - {} * 0.25)", "({} * {} * 0.25)", "max({}, {})"]
        return random.choice(forms).format(a, b)

    def condition(self) -> str:
        random = self._random
        if random.random() < 0.25:
            return random.choice(["SWITCH", "!SWITCH", "COUNT > 2u"])
        return f"({self._selector()} & {random.choice([1, 2])}u) {random.choice(['==', '!='])} 0u"

    def index(self, length: int) -> str:
        return f"{self._selector()} % {length}u"

    def _selector(self) -> str:
        return self._random.choice([self.input, self.input, self.uniform])(UINT)
