"""A whole shader: its resources, globals, functions and entry point."""

from dataclasses import dataclass

from shadergen.compute import Compute
from shadergen.context import Context, Function, Profile, Variable
from shadergen.expressions import Expressions
from shadergen.fragment import Fragment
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
from shadergen.idioms import Idioms
from shadergen.knobs import Knobs
from shadergen.statements import Lines, Position, Statements, indent
from shadergen.subgroups import Subgroups

_EXTENSIONS = [
    "GL_EXT_control_flow_attributes",
    "GL_EXT_demote_to_helper_invocation",
    "GL_EXT_shader_explicit_arithmetic_types",
    "GL_EXT_terminate_invocation",
    *(f"GL_KHR_shader_subgroup_{name}" for name in ("arithmetic", "ballot", "quad", "vote")),
]

_RESOURCES = """\
struct Cell {{ uint words[2]; ivec3 numbers; vec2 reals; S0 record; uint trace; }};
layout(binding = 0) buffer Cells {{ Cell cells[{invocations}]; }};
layout(binding = 1) buffer Totals {{ uint totalAdd, totalXor, totalMax; }};
layout(binding = 2) readonly buffer Table {{ uint table[4]; }};
layout(binding = 3) uniform Uniforms {{ ivec4 vectors[2]; S0 setting; {basis}; }};
layout(push_constant) uniform Push {{ uvec2 knobs; int level; }};
"""
_ALIASES = "layout(binding = 0) buffer Aliases {{ Cell aliases[{invocations}]; }};"

_TRACE = """\
uint trace = 1u;
void note(uint v) { trace = trace * 31u + v; }
void note(uvec2 v) { trace = trace * 37u + v.x + v.y * 5u; }
void note(uvec3 v) { trace = trace * 41u + v.x + v.y * 5u + v.z * 11u; }
void note(uvec4 v) { trace = trace * 43u + v.x + v.y * 5u + v.z * 11u + v.w * 17u; }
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
    profile: Profile
    target_env: str
    # glslang's flag for debug information, if any.
    debug_flags: tuple[str, ...]


def profile_of(seed: int) -> Profile:
    """Every third seed is a fragment shader, and two seeds in five are portable."""
    return Profile("frag" if seed % 3 == 2 else "comp", portable=seed % 5 in (1, 3))


def generate(seed: int, size: int = 300, has_knobs: bool = False) -> Shader:
    """The shader of a seed. `size` is about its number of operations once inlined and unrolled.

    With `has_knobs` it is an uber-shader; see knobs.py.
    """
    profile = profile_of(seed)
    context = Context(seed, profile)
    target_env = context.pick(_TARGETS)
    debug_flags = () if profile.portable else context.pick([()] * 6 + [("-g",), ("-gV",)])
    subgroup_chance = 0.7 if profile.stage == "frag" else 0.2
    context.has_subgroups = target_env != "vulkan1.0" and context.chance(subgroup_chance)
    source = _Program(context, size, has_knobs).source()
    comment = " ".join([f"// seed {seed}: glslang --target-env {target_env}", *debug_flags])
    return Shader(f"{source}\n{comment}\n", profile, target_env, debug_flags)


class _Program:
    def __init__(self, context: Context, size: int, has_knobs: bool) -> None:
        self._context = context
        self._size = size
        self._expressions = Expressions(context)
        self._statements = Statements(context, self._expressions)
        self._statements.more_forms |= Idioms(context, self._expressions).forms()
        if context.has_subgroups:
            self._statements.more_forms |= Subgroups(context, self._expressions).forms()
        self._has_knobs = has_knobs
        if has_knobs:
            self._expressions.more_forms |= Knobs(context).forms()
        stage = {"comp": Compute, "frag": Fragment}[context.profile.stage]
        self._stage = stage(context, self._expressions, self._statements)

    def source(self) -> str:
        context = self._context
        lines = ["#version 460", *(f"#extension {name} : require" for name in _EXTENSIONS)]
        lines += [*self._structs(), *self._resources(), *self._stage.declarations(), _TRACE]
        lines += self._globals()
        for _ in range(context.pick([0, 1, 1, 2, 2, 3])):
            lines += self._function()
        starts = {"c": FLOAT, "b": INT, "a": UINT}
        locals_ = [Variable(name, Vector(kind)) for name, kind in starts.items()]
        # No invocation ends before the code that they run together, nor in a function it calls.
        with context.scope(*locals_):
            together = self._together()
        cost_so_far = context.cost
        self._stage.let_invocations_end()
        if context.chance(0.5):
            lines += self._function()
        context.cost = cost_so_far
        with context.scope(*locals_):
            return "\n".join(lines + self._main(together))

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

    def _resources(self) -> Lines:
        context, invocations = self._context, self._stage.invocations
        inputs: dict[str, Type] = {
            "basis": Matrix(2, 3),
            "setting": context.structs[0],
            "table": Array(Vector(UINT), 4),
            "vectors": Array(Vector(INT, 4), 2),
            "knobs": Vector(UINT, 2),
            "level": Vector(INT),
        }
        context.declare_shuffled(
            [Variable(name, held, writable=False, in_buffer=True) for name, held in inputs.items()]
        )
        if context.profile.portable:
            return [_RESOURCES.format(invocations=invocations, basis="mat2x3 basis")]
        self._statements.word_pairs.append("aliases[id].words")
        return [
            _RESOURCES.format(invocations=invocations, basis="layout(row_major) mat2x3 basis"),
            _ALIASES.format(invocations=invocations),
        ]

    def _globals(self) -> Lines:
        context = self._context
        lines = Knobs.declarations() if self._has_knobs else []
        # `whittle check` compiles a shader with specialization constants three times over.
        if not context.profile.portable and context.chance(0.06):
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

    def _together(self) -> Lines:
        context = self._context
        context.cost, context.cost_limit = 0, self._size // 2
        return self._stage.together() if context.chance(self._stage.together_chance) else []

    def _main(self, together: Lines) -> Lines:
        context, stage = self._context, self._stage
        context.cost_limit = self._size
        body = [
            *stage.start,
            f"uint a = {stage.own_cell}.words[0];",
            f"int b = {stage.own_cell}.numbers.x;",
            f"float c = float({stage.own_cell}.numbers.y & 15);",
            *together,
        ]
        position = Position((lambda: [*stage.finish, "return;"]) if context.chance(0.4) else None)
        body += self._statements.sequence(position, self._size)
        body += self._statements.observe(context.variables(), 0.75) + stage.finish
        return ["", "void main() {", *indent(body), "}"]
