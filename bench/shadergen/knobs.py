"""Specialization constants that decide many of a shader's conditions, switches and indices."""

from collections.abc import Callable

from shadergen.context import Context, Value
from shadergen.glsl_types import BOOL, INT, UINT, Type, Vector

# Each is a uint, and any value suits it.
KNOB_IDS = (10, 11, 12)


class Knobs:
    def __init__(self, context: Context) -> None:
        self._context = context

    @staticmethod
    def declarations() -> list[str]:
        # As in program.py, expressions see the constants through variables.
        return [
            f"layout(constant_id = {n}) const uint KNOB{n} = 0u; uint knob{n} = KNOB{n};"
            for n in KNOB_IDS
        ]

    def forms(self) -> dict[Callable[..., Value | None], float]:
        return {self._knob: 25}

    def _knob(self, wanted: Type, _depth: int) -> Value | None:
        context = self._context
        knob, shift = f"knob{context.pick(KNOB_IDS)}", context.between(0, 29)
        bits = context.pick([f"({knob} >> {shift} & 3u)", f"bitfieldExtract({knob}, {shift}, 2)"])
        texts: dict[Type, str] = {
            Vector(UINT): bits,
            Vector(INT): f"int({bits})",
            Vector(BOOL): f"({bits} {context.pick(['<', '==', '>='])} 2u)",
        }
        return Value(texts[wanted]) if wanted in texts else None
