"""Puts the stages of a pipeline together."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from pipelinegen.reading import Reader
from pipelinegen.values import FLOAT, RESOURCES, UINT, Values
from pipelinegen.varyings import PATCH, PER_PRIMITIVE, Varying, capture_some, choose_varyings
from pipelinegen.writing import Writer

# A seed's remainder picks one.
_STAGE_LISTS = [
    *["vert frag"] * 3,
    "vert tesc tese frag",
    *["vert frag"] * 2,
    "vert geom frag",
    "mesh frag",
    *["vert frag"] * 2,
    "vert tesc tese geom frag",
    "task mesh frag",
]
_RATES = {"tesc": ["", "", PATCH], "mesh": ["", "", PER_PRIMITIVE]}
_PAYLOAD = "struct Payload { vec2 reals; uint words[2]; }; taskPayloadSharedEXT Payload payload;"


@dataclass(frozen=True)
class Pipeline:
    # By glslang's file extension, in the order in which they run.
    sources: dict[str, str]
    target_env: str
    # Values to specialize with, by id.
    constants: dict[int, str]


class _Stage:
    def __init__(
        self, random: Random, names: list[str], inputs: list[Varying], outputs: list[Varying]
    ) -> None:
        self._random = random
        self._names = names
        self._inputs = inputs
        self._outputs = outputs
        self._values = Values(random)
        self._writer = Writer(random, self._values)
        self._declarations: list[str] = []

    def source(self, name: str) -> str:
        bodies = {
            "vert": self._vertex,
            "tesc": self._control,
            "tese": self._evaluation,
            "geom": self._geometry,
            "task": self._task,
            "mesh": self._mesh,
            "frag": self._fragment,
        }
        body = bodies[name]()
        # Only the fragment shader's qualifiers count, so the writer may leave them out.
        interpolates = name == self._names[-2] and self._random.random() < 0.7
        for output in self._outputs:
            self._declarations += output.declaration(
                "out", is_arrayed=name in ("tesc", "mesh"), interpolates=interpolates
            )
        extensions = ["shader_explicit_arithmetic_types"] + ["mesh_shader"] * (
            "mesh" in self._names
        )
        lines = ["#version 460", *(f"#extension GL_EXT_{each} : require" for each in extensions)]
        lines += [RESOURCES, *self._declarations, *self._writer.definitions]
        return "\n".join([*lines, "void main() {", *body, "}", ""])

    def _read_inputs(self, vertex: Callable[[], str] | None) -> list[str]:
        reader = Reader(self._random, self._values, vertex)
        for varying in self._inputs:
            reader.read(varying)
        self._declarations += reader.declarations
        if vertex and self._random.random() < 0.5:
            self._values.add(FLOAT, f"gl_in[{vertex()}].gl_Position.y")
        return reader.statements + self._writer.start()

    def _write(self, outputs: list[Varying], index: str = "") -> list[str]:
        return [line for each in outputs for line in self._writer.write(each, each.name + index)]

    def _position(self, name: str = "gl_Position") -> list[str]:
        sources = [self._values.computed, self._writer.repeated]
        components = [self._random.choice(sources)(FLOAT) for _ in range(4)]
        return [f"{name} = vec4({', '.join(components)});"]

    def _clip(self, stage: str) -> list[str]:
        if stage != self._names[-2] or self._random.random() > 0.15:
            return []
        return [f"gl_ClipDistance[0] = float({self._values.computed(UINT)} & 7u) - 1.3;"]

    def _leave_early(self) -> list[str]:
        """Some invocations return, and the others store an output again."""
        if not self._outputs or self._random.random() > 0.2:
            return []
        output = self._random.choice(self._outputs)
        return [
            f"if ({self._values.condition()}) return;",
            self._writer.overwrite(output, output.name),
        ]

    def _vertex(self) -> list[str]:
        values = self._values
        for location in range(3):
            self._declarations.append(f"layout(location = {location}) in vec4 real{location};")
            values.inputs[FLOAT] += [f"tame(real{location}.{letter})" for letter in "xyw"]
        self._declarations.append("layout(location = 4) in uvec2 word;")
        values.inputs[UINT] += [
            "word.x",
            "word.y",
            "uint(gl_VertexIndex)",
            "uint(gl_InstanceIndex)",
        ]
        if self._random.random() < 0.2:
            self._declarations.append("invariant gl_Position;")
        body = self._writer.start() + self._write(self._outputs) + self._position()
        if self._random.random() < 0.1:
            self._declarations.append("layout(binding = 3) buffer Log { uint entries[]; };")
            entry = "entries[gl_VertexIndex + 96 * gl_InstanceIndex]"
            body.append(f"{entry} = {self._writer.repeated(UINT)};")
        return body + self._clip("vert") + self._leave_early()

    def _control(self) -> list[str]:
        random, own = self._random, "[gl_InvocationID]"
        self._declarations.append("layout(vertices = 3) out;")
        self._values.inputs[UINT] += ["uint(gl_InvocationID)", "uint(gl_PrimitiveID)"]
        body = self._read_inputs(lambda: random.choice(["gl_InvocationID"] * 3 + ["0", "2"]))
        of_vertices = [each for each in self._outputs if each.rate != PATCH]
        early = random.choice([len(of_vertices), random.randint(0, len(of_vertices))])
        body += self._write(of_vertices[:early], own) + self._position(f"gl_out{own}.gl_Position")
        if random.random() < 0.7:
            body.append("barrier();")
            for output in of_vertices[:early]:
                other = random.choice(["(gl_InvocationID + 1) % 3", "1"])
                self._writer.read_back(output, f"{output.name}[{other}]")
        body += self._write(of_vertices[early:], own)
        body.append(f"if (gl_InvocationID == {random.randrange(3)}) {{")
        body += self._write([each for each in self._outputs if each.rate == PATCH])
        for level, count in ("Outer", 4), ("Inner", 2):
            for index in range(count):
                value = random.choice([self._writer.repeated, self._values.constant])(UINT)
                body.append(f"gl_TessLevel{level}[{index}] = float({value} % 3u + 1u);")
        return [*body, "}"]

    def _evaluation(self) -> list[str]:
        random, values = self._random, self._values
        domain = "triangles" if "geom" in self._names else random.choice(["triangles", "quads"])
        self._declarations.append(f"layout({domain}) in;")
        values.inputs[UINT].append("uint(gl_PrimitiveID)")
        body = self._read_inputs(lambda: random.choice(["0", "1", "2", values.index(3)]))
        values.inputs[FLOAT] += [
            f"mix({values.input(FLOAT)}, {values.input(FLOAT)}, gl_TessCoord.{letter})"
            for letter in "xyxy"
        ]
        body += self._write(self._outputs) + self._position()
        return body + self._clip("tese") + self._leave_early()

    def _two_vertices(self, outputs: list[Varying], index: str = "") -> tuple[list[str], list[str]]:
        """Statements for two vertices, which write some of the outputs in the same way."""

        def write(output: Varying) -> list[str]:
            return self._writer.write(output, output.name + index, reads_back=not index)

        first, second = [], []
        for output in outputs:
            lines = write(output)
            first += lines
            second += lines if self._random.random() < 0.7 else write(output)
        return first, second

    def _geometry(self) -> list[str]:
        random = self._random
        self._declarations += [
            f"layout(triangles, invocations = {random.choice([1, 1, 2])}) in;",
            "layout(triangle_strip, max_vertices = 4) out;",
            "int corner = 0;",
        ]
        self._values.inputs[UINT] += ["uint(corner)", "uint(gl_PrimitiveIDIn + gl_InvocationID)"]
        start = self._read_inputs(lambda: random.choice(["corner", "corner", "0", "2"]))
        first, second = self._two_vertices(self._outputs)
        emit = [*self._position(), *self._clip("geom"), "EmitVertex();"]
        body = ["for (; corner < 3; corner++) {", *start, *first, *emit, "}"]
        if random.random() < 0.6:
            body += ["corner = 1;", *second, *emit]
        return [*body, "EndPrimitive();"]

    def _task(self) -> list[str]:
        values = self._values
        self._declarations += ["layout(local_size_x = 1) in;", _PAYLOAD]
        return [
            f"payload.reals = vec2({values.computed(FLOAT)}, {values.constant(FLOAT)});",
            f"payload.words = uint[]({values.computed(UINT)}, {values.constant(UINT)});",
            f"EmitMeshTasksEXT(2u + {values.index(3)}, 1, 1);",
        ]

    def _mesh(self) -> list[str]:
        """Each of two invocations writes two vertices and one triangle."""
        values = self._values
        self._declarations += [
            "layout(local_size_x = 2) in;",
            "layout(triangles, max_vertices = 4, max_primitives = 2) out;",
            "uint slot;",
        ]
        values.inputs[UINT] += ["slot", "gl_WorkGroupID.x", "(slot * 5u + knobs.y)"]
        values.inputs[FLOAT] += ["float(slot)", "tame(tint[slot])", "float(slot * slot % 3u)"]
        if "task" in self._names:
            self._declarations.append(_PAYLOAD)
            values.inputs[FLOAT].append(f"payload.reals.{self._random.choice('xy')}")
            values.inputs[UINT].append(f"payload.words[{self._random.choice(['1', 'slot & 1u'])}]")
        body = ["SetMeshOutputsEXT(4, 2);", "slot = gl_LocalInvocationIndex;"]
        body += self._writer.start()
        body.append("gl_PrimitiveTriangleIndicesEXT[slot] = uvec3(0, 1, 2) + slot;")
        for output in self._outputs:
            if output.rate == PER_PRIMITIVE:
                body += self._writer.write(output, f"{output.name}[slot]", reads_back=False)
        first, second = self._two_vertices([e for e in self._outputs if not e.rate], "[slot]")
        position = self._position("gl_MeshVerticesEXT[slot].gl_Position")
        return [*body, *first, *position, "slot += 2u;", *second, *position]

    def _fragment(self) -> list[str]:
        """Each value that is read moves a colour, unless a condition or dead code hides it."""
        random, values = self._random, self._values
        body = self._read_inputs(None)
        self._declarations += [
            "layout(location = 0) out vec4 color;",
            f"layout(location = {random.choice([1, 3])}) out uvec4 words;",
        ]
        body += ["color = vec4(0.0);", "words = uvec4(1u);"]
        for kind, reads in values.inputs.items():
            for number, read in enumerate(reads):
                letter, weight = "xyzw"[number % 4], (-1) ** (number // 4) * (number + 8) / 64
                line = (
                    f"color.{letter} += {read} * {weight};"
                    if kind == FLOAT
                    else f"words.{letter} = words.{letter} * 31u + {read};"
                )
                way = random.random()
                if way < 0.2:
                    line = f"if ({values.condition()}) {line}"
                elif way < 0.27:
                    line = f"shared_{kind} = {read};"
                body.append(line)
        if random.random() < 0.1:
            body.append(f"gl_FragDepth = {values.input(FLOAT)} * 0.125 + 0.5;")
        if random.random() < 0.15:
            body.append(f"if (({values.input(UINT)} + uint(gl_FragCoord.x)) % 3u == 0u) discard;")
        return body


def generate(seed: int) -> Pipeline:
    random = Random(seed)
    names = _STAGE_LISTS[seed % len(_STAGE_LISTS)].split()
    sources = {}
    inputs: list[Varying] = []
    for name in names:
        outputs = []
        if name not in ("task", "frag"):
            outputs = choose_varyings(random, f"{name}_", _RATES.get(name, [""]))
        if name == names[-2] and name != "mesh" and random.random() < 0.12:
            capture_some(random, outputs)
        sources[name] = _Stage(random, names, inputs, outputs).source(name)
        inputs = outputs
    versions = ["1.2", "1.3"] + ([] if "mesh" in names else ["1.0", "1.1"])
    constants = {0: random.choice(["true", "false"]), 1: str(random.randint(0, 5)), 2: "-0.75"}
    return Pipeline(sources, f"vulkan{random.choice(versions)}", constants)
