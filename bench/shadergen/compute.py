"""Compute shaders: shared memory, barriers and a workgroup size that may be specialized."""

from shadergen.context import Variable
from shadergen.glsl_types import UINT, Vector
from shadergen.stage import Stage
from shadergen.statements import Lines

_WORKGROUP_SIZE = 8

_DECLARATIONS = f"""\
#define id gl_GlobalInvocationID.x
#define lane gl_LocalInvocationIndex
shared uint slots[{_WORKGROUP_SIZE}][2];

// Only called where the whole workgroup is together.
uint exchange(uint v) {{
  slots[lane][0] = v;
  barrier();
  uint received = slots[(lane + 1u) % {_WORKGROUP_SIZE}u][0];
  barrier();
  return received;
}}
"""


class Compute(Stage):
    # `whittle check` dispatches four workgroups.
    invocations = 4 * _WORKGROUP_SIZE
    own_cell = "cells[id]"
    start = []
    finish = ["cells[id].trace = trace;"]
    together_chance = 0.2

    def declarations(self) -> Lines:
        context = self._context
        context.declare_shuffled(self._cell_members(writable=True))
        self._statements.word_pairs.append("slots[lane]")
        if context.profile.portable or context.chance(0.8):
            return [f"layout(local_size_x = {_WORKGROUP_SIZE}) in;", _DECLARATIONS]
        # GLSL from SPIRV-Cross gives a specialized size the default 1, whatever it was before.
        context.declare(Variable("height", Vector(UINT), writable=False))
        return [
            f"layout(local_size_x = {_WORKGROUP_SIZE}, local_size_y_id = 2) in;",
            "uint height = gl_WorkGroupSize.y;",
            _DECLARATIONS,
        ]

    def let_invocations_end(self) -> None:
        """Only a return from `main` ends a compute invocation."""

    def _cooperate(self) -> Lines:
        return [f"a ^= exchange({self._expressions.make(Vector(UINT), 1)});"]
