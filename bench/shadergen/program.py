"""A whole shader: its resources, globals, functions and entry point."""

from dataclasses import dataclass

from shadergen.context import Context, Function, Variable
from shadergen.expressions import Expressions
from shadergen.glsl_types import (
    BOOL,
    FLOAT,
    INT,
    UINT,
    Array,
    Matrix,
    Struct,
    Type,
    Vector,
)
from shadergen.statements import Lines, Position, Statements, indent

_WORKGROUP_SIZE = 8
# `whittle check` dispatches four workgroups.
_INVOCATIONS = 4 * _WORKGROUP_SIZE

_PRELUDE = f"""\
#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = {_WORKGROUP_SIZE}) in;
#define id gl_GlobalInvocationID.x
#define lane gl_LocalInvocationIndex
"""

_RESOURCES = f"""\
struct Cell {{ uint words[2]; ivec3 numbers; vec2 reals; S0 record; uint trace; }};
layout(binding = 0) buffer Cells {{ Cell cells[{_INVOCATIONS}]; }};
layout(binding = 0) buffer Aliases {{ Cell aliases[{_INVOCATIONS}]; }};
layout(binding = 1) buffer Totals {{ uint totalAdd, totalXor, totalMax; }};
layout(binding = 2) readonly buffer Table {{ uint table[4]; }};
layout(binding = 3) uniform Uniforms {{
  ivec4 vectors[2]; S0 setting; layout(row_major) mat2x3 basis;
}};
layout(push_constant) uniform Push {{ uvec2 knobs; int level; }};
shared uint slots[{_WORKGROUP_SIZE}][2];

uint trace = 1u;
void note(uint v) {{ trace = trace * 31u + v; }}
void note(uvec2 v) {{ trace = trace * 37u + v.x + v.y * 5u; }}
void note(uvec3 v) {{ trace = trace * 41u + v.x + v.y * 5u + v.z * 11u; }}
void note(uvec4 v) {{ trace = trace * 43u + v.x + v.y * 5u + v.z * 11u + v.w * 17u; }}

// Only called where the whole workgroup is together.
uint exchange(uint v) {{
  slots[lane][0] = v;
  barrier();
  uint received = slots[(lane + 1u) % {_WORKGROUP_SIZE}u][0];
  barrier();
  return received;
}}
"""

# Expressions see these through variables. Otherwise glslang makes specialization constants of
# whole arrays and structs, which lavapipe cannot compile.
_SPEC_CONSTANTS = [
    "layout(constant_id = 0) const int spec0 = 1;",
    "layout(constant_id = 1) const bool spec1 = true;",
    "int specialized = spec0 * 3 - 1;",
    "bool enabled = spec1;",
]

_TARGETS = ["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3"]


@dataclass(frozen=True)
class Shader:
    source: str
    target_env: str
    # glslang's flag for debug information, if any.
    debug_flags: tuple[str, ...]


def generate(seed: int, size: int = 300) -> Shader:
    """The shader of a seed. `size` is about its number of operations once inlined and unrolled."""
    context = Context(seed)
    target_env = context.pick(_TARGETS)
    debug_flags = context.pick([()] * 10 + [("-g",), ("-gV",)])
    source = _Program(context, size).source()
    comment = " ".join([f"// seed {seed}: glslang --target-env {target_env}", *debug_flags])
    return Shader(f"{source}\n{comment}\n", target_env, debug_flags)


class _Program:
    def __init__(self, context: Context, size: int) -> None:
        self._context = context
        self._size = size
        self._expressions = Expressions(context)
        self._statements = Statements(context, self._expressions)

    def source(self) -> str:
        context = self._context
        structs = self._structs()
        self._declare_resources()
        lines = self._globals()
        for _ in range(context.pick([0, 1, 2, 2, 3, 4])):
            lines += self._function()
        lines += self._main()
        return "\n".join([_PRELUDE, *structs, _RESOURCES, *lines])

    def _structs(self) -> Lines:
        """The first struct lies in buffers too, so it keeps to 32-bit numbers."""
        context = self._context
        small: list[Type] = [
            context.any_vector([INT, UINT, FLOAT]) for _ in range(context.between(1, 2))
        ]
        if context.chance(0.4):
            small.append(Array(Vector(context.pick([INT, UINT])), 2))
        context.structs.append(Struct("S0", tuple(small)))
        if context.chance(0.5):
            context.structs.append(Struct("S1", (context.any_type(), context.any_type())))
        return [struct.declaration() for struct in context.structs]

    def _declare_resources(self) -> None:
        record = self._context.structs[0]
        inputs: dict[str, Type] = {
            "basis": Matrix(2, 3),
            "setting": record,
            "table": Array(Vector(UINT), 4),
            "vectors": Array(Vector(INT, 4), 2),
            "knobs": Vector(UINT, 2),
            "level": Vector(INT),
        }
        own: dict[str, Type] = {
            "cells[id].reals": Vector(FLOAT, 2),
            "cells[id].record": record,
            "cells[id].numbers": Vector(INT, 3),
            "cells[id].words": Array(Vector(UINT), 2),
        }
        variables = [
            Variable(name, held, writable=name in own, in_buffer=True)
            for name, held in (inputs | own).items()
        ]
        self._context.random.shuffle(variables)
        for variable in variables:
            self._context.declare(variable)

    def _globals(self) -> Lines:
        context = self._context
        lines = []
        # `whittle check` compiles a shader with specialization constants three times over.
        if context.chance(0.04):
            lines += _SPEC_CONSTANTS
            context.declare(Variable("specialized", Vector(INT), writable=False))
            context.declare(Variable("enabled", Vector(BOOL), writable=False))
        for _ in range(context.between(0, 3)):
            variable = Variable(context.new_name("g"), context.any_type(), context.chance(0.75))
            qualifier = "" if variable.writable else "const "
            value = self._expressions.make(variable.type, -1)
            lines.append(f"{qualifier}{variable.type} {variable.name} = {value};")
            context.declare(variable)
        return lines

    def _function(self) -> Lines:
        context = self._context
        context.cost, context.cost_limit = 0, self._size // context.pick([3, 4, 6, 12])
        result = context.any_type() if context.chance(0.75) else None
        qualifiers = ["in", "in", "const in", "out", "inout", "inout"]
        parameters = [
            (context.pick(qualifiers), Variable(context.new_name("p"), context.any_type()))
            for _ in range(context.between(0, 3))
        ]

        def leave() -> Lines:
            return [f"return {self._expressions.storable(result, 1)};" if result else "return;"]

        with context.scope() as scope:
            for qualifier, parameter in parameters:
                if qualifier != "out":
                    context.declare(
                        Variable(parameter.name, parameter.type, qualifier != "const in")
                    )
            body = []
            for qualifier, parameter in parameters:
                if qualifier == "out":
                    body += [f"{parameter.name} = {self._expressions.storable(parameter.type, 0)};"]
                    context.declare(parameter)
            body += self._statements.sequence(Position(leave), 6)
            body += self._statements.observe(scope.variables, 0.3) + leave()
        name = context.new_name("f")
        signature = tuple((qualifier, parameter.type) for qualifier, parameter in parameters)
        context.functions.append(Function(name, result, signature, context.cost + 2))
        listed = ", ".join(f"{qualifier} {p.type} {p.name}" for qualifier, p in parameters)
        return ["", f"{result or 'void'} {name}({listed}) {{", *indent(body), "}"]

    def _main(self) -> Lines:
        context = self._context
        context.cost = 0
        body = [
            "uint a = cells[id].words[0];",
            "int b = cells[id].numbers.x;",
            "float c = float(cells[id].numbers.y & 15);",
        ]
        starts = {"c": FLOAT, "b": INT, "a": UINT}
        with context.scope(*(Variable(name, Vector(kind)) for name, kind in starts.items())):
            if context.chance(0.2):
                context.cost_limit = self._size // 2
                body += self._together()
            context.cost_limit = self._size
            finish = ["cells[id].trace = trace;", "return;"]
            position = Position((lambda: finish) if context.chance(0.4) else None)
            body += self._statements.sequence(position, self._size)
            body += self._statements.observe(context.variables(), 0.75) + finish[:1]
        return ["", "void main() {", *indent(body), "}"]

    def _together(self) -> Lines:
        """Code that every invocation runs to its end, so that it may hold barriers."""
        context = self._context
        with context.scope() as scope:
            lines = self._statements.sequence(Position(leave=None), 2)
            lines += [f"a ^= exchange({self._expressions.make(Vector(UINT), 1)});"]
            lines += self._statements.sequence(Position(leave=None), 1)
            lines += self._statements.observe(scope.variables, 0.7)
        headers = [
            "",
            "if (knobs.x > 1u) ",
            "for (int i = 0; i < (level & 3); i++) ",
            "[[unroll]] for (int i = 0; i < 2; i++) ",
        ]
        return [context.pick(headers) + "{", *indent(lines), "}"]
