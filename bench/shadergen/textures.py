"""Reads of a texture. `whittle check` gives it 32 by 16 texels and three levels."""

from shadergen.context import STORED_FLOAT_BOUND, Context, Value
from shadergen.glsl_types import FLOAT, INT, Vector
from shadergen.integers import Forms, Make

_SEPARATE = """\
layout(binding = 5) uniform texture2D image;
layout(binding = 6) uniform sampler filtering;
#define picture sampler2D(image, filtering)
vec4 look(vec2 at) { return texture(picture, at); }
"""
_COMBINED = """\
layout(binding = 5) uniform sampler2D picture;
vec4 look(sampler2D source, vec2 at) { return texture(source, at); }
#define look(at) look(picture, at)
"""

# These name their level, so they may stand anywhere. `at` is a texel's centre.
_EXPLICIT = [
    "texelFetch(picture, {texel}, 0)",
    "texelFetch(picture, {texel} >> 2, 2)",
    "textureLod(picture, {at}, 0.0)",
    "textureLod(picture, {at}, 1.0)",
    "textureLodOffset(picture, {at}, 0.0, ivec2(1, -1))",
    "textureGrad(picture, {at}, vec2(0.0625, 0.0), vec2(0.0, 0.125))",
]
# These take their level from the neighbours' coordinates.
_IMPLICIT = [
    "texture(picture, {at})",
    "texture(picture, {at}, -1.0)",
    "textureOffset(picture, {at}, ivec2(-1, 2))",
    "look({at})",
]


class Textures:
    def __init__(self, context: Context, make: Make) -> None:
        self._context = context
        self._make = make
        # wgpu has no combined image samplers.
        self.declarations = (
            _SEPARATE if context.profile.portable or context.chance(0.5) else _COMBINED
        )

    def forms(self) -> Forms:
        return {self._explicit_sample: 1.5}

    def implicit_sample(self, wanted: Vector) -> Value:
        """Only for places that all four invocations of a quad reach."""
        return self._sample(self._context.pick(_IMPLICIT), wanted, 1)

    def _explicit_sample(self, wanted: object, depth: int) -> Value | None:
        if not isinstance(wanted, Vector) or wanted.kind not in (FLOAT, INT):
            return None
        return self._sample(self._context.pick(_EXPLICIT), wanted, depth)

    def _sample(self, form: str, wanted: Vector, depth: int) -> Value:
        context = self._context
        context.cost += 40
        texel = f"(({self._make(Vector(INT, 2), depth)} + ivec2(gl_FragCoord.xy)) & 15)"
        color = form.format(texel=texel, at=f"((vec2({texel}) + 0.5) / vec2(32.0, 16.0))")
        lanes = "".join(context.random.choices("xyzw", k=wanted.lanes))
        limit = f"{STORED_FLOAT_BOUND}.0"
        return Value(f"{wanted}(floor(clamp({color}.{lanes} * 8.0, -{limit}, {limit})))")
