"""What a manifest says is live. An engine shrinks its layouts by it, so it may miss nothing."""

import array
import json
import struct
from pathlib import Path

import pytest


@pytest.fixture
def live(ok):
    """The manifest's entry for a module after these flags."""

    def reflect(module, *flags):
        return json.loads(ok(*flags, "--manifest=-", module, "-o", "out.spv").stdout)["modules"][0]

    return reflect


@pytest.fixture
def compiled(compile_glsl):
    def compile_stage(stage, source):
        return compile_glsl("#version 460\n" + source, f"a.{stage}", "--target-env", "vulkan1.2")

    return compile_stage


def layout(entry):
    return [(b["set"], b["binding"], b["type"], b["count"]) for b in entry["bindings"]]


DESCRIPTORS = """
#extension GL_EXT_ray_query : require
#extension GL_EXT_nonuniform_qualifier : require
layout(constant_id = 1) const int LAYERS = 3;
layout(constant_id = 2) const int UNUSED = 3;
layout(set = 2, binding = 0) uniform Scene { int pick; } scene;
layout(binding = 1) buffer Floats { float floats[]; } few[2];
layout(binding = 1) buffer Ints { int ints[]; } many[5];
layout(binding = 2) uniform sampler2D layers[2 * LAYERS + 1];
layout(binding = 3) uniform texture2D bindless[];
layout(binding = 4) uniform sampler plain;
layout(binding = 5, r32f) uniform image2D target;
layout(binding = 6) uniform samplerBuffer texels;
layout(binding = 7, r32f) uniform imageBuffer cells;
layout(binding = 8, input_attachment_index = 0) uniform subpassInput below;
layout(binding = 9) uniform accelerationStructureEXT world;
layout(binding = 10) uniform texture2D half_image;
layout(binding = 10) uniform sampler half_sampler;
layout(binding = 11) uniform sampler2D spare;
layout(location = 0) out vec4 color;
vec4 fetch(sampler2D from) { return texture(from, vec2(0)); }
void main() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, world, 0, 255, vec3(0), 0, vec3(1), 1);
  color = fetch(layers[scene.pick]) + few[1].floats[0] + many[0].ints[0] + texelFetch(texels, 0)
        + texture(sampler2D(bindless[scene.pick], plain), vec2(0)) + subpassLoad(below)
        + imageLoad(target, ivec2(0)) + imageLoad(cells, 0) + float(rayQueryProceedEXT(query))
        + texture(sampler2D(half_image, half_sampler), vec2(0));
}
"""


def test_each_used_binding_has_its_type_and_count(live, compiled):
    module = compiled("frag", DESCRIPTORS)
    entry = live(module, "-O", "--preserve-bindings", "--preserve-spec-constants")
    assert layout(entry) == [
        (0, 1, "storage_buffer", 5),
        (0, 2, "combined_image_sampler", None),
        (0, 3, "sampled_image", None),
        (0, 4, "sampler", 1),
        (0, 5, "storage_image", 1),
        (0, 6, "uniform_texel_buffer", 1),
        (0, 7, "storage_texel_buffer", 1),
        (0, 8, "input_attachment", 1),
        (0, 9, "acceleration_structure", 1),
        (0, 10, "combined_image_sampler", 1),
        (2, 0, "uniform_buffer", 1),
    ]
    assert [b.get("default_count") for b in entry["bindings"][1:3]] == [7, None]
    assert entry["open_constants"] == [{"id": 1, "name": "LAYERS"}]
    assert layout(live(module)) == layout(entry)
    assert layout(live(module, "--specialize=LAYERS=5"))[1] == (0, 2, "combined_image_sampler", 11)


LOCATIONS = {
    "vert": (
        """layout(location = 0) in mat3 basis;
        layout(location = 4) in dvec3 wide[2];
        layout(location = 9) in vec4 unused;
        struct Pair { dvec2 a; dmat2x4 b; };
        layout(location = 1) out Block { Pair pair; layout(location = 10) vec2 uv[2]; float f; } o;
        layout(location = 20) out Each { vec2 a, b; } each[2];
        void main() { o.f = basis[0].x + float(wide[1].x); each[0].a = vec2(gl_VertexIndex); }""",
        [0, 1, 2, 4, 5, 6, 7],
        [1, 2, 3, 4, 5, 10, 11, 12, 20, 21, 22, 23],
    ),
    "tesc": (
        """layout(vertices = 3) out;
        layout(location = 0) in vec2 uv[][2];
        layout(location = 0) out float corner[];
        layout(location = 2) patch out float edges[3];
        layout(location = 6) patch out Patch { float x; } patches[2];
        void main() { corner[gl_InvocationID] = edges[0] = patches[0].x = uv[0][1].x; }""",
        [0, 1],
        [0, 2, 3, 4, 6, 7],
    ),
    "tese": (
        """layout(triangles) in;
        layout(location = 0) in float corner[];
        layout(location = 2) patch in float edges[3];
        layout(location = 0) out float sums[2];
        void main() { sums[0] = corner[1] + edges[2]; }""",
        [0, 2, 3, 4],
        [0, 1],
    ),
    "geom": (
        """layout(triangles) in;
        layout(points, max_vertices = 1) out;
        layout(location = 1) in Corner { mat2 m; } corners[];
        layout(location = 0) out float sums[2];
        void main() { sums[0] = corners[2].m[0].x; EmitVertex(); }""",
        [1, 2],
        [0, 1],
    ),
    "mesh": (
        """#extension GL_EXT_mesh_shader : require
        layout(triangles, max_vertices = 9, max_primitives = 3) out;
        layout(location = 0) out mat2 m[];
        layout(location = 5) perprimitiveEXT out float f[];
        void main() { SetMeshOutputsEXT(3, 1); m[0] = mat2(1); f[0] = 1; }""",
        [],
        [0, 1, 5],
    ),
    "frag": (
        """#extension GL_EXT_fragment_shader_barycentric : require
        layout(location = 0) pervertexEXT in float corner[];
        layout(location = 4, component = 2) in vec2 uv[2];
        layout(location = 1) out vec4 colors[2];
        void main() { colors[0] = vec4(corner[2], interpolateAtCentroid(uv[0]), 1); }""",
        [0, 4, 5],
        [1, 2],
    ),
}


@pytest.mark.parametrize("stage", LOCATIONS)
def test_a_variable_has_all_its_locations(live, compiled, stage):
    source, inputs, outputs = LOCATIONS[stage]
    entry = live(compiled(stage, source), "-O", "--preserve-interface")
    assert (entry["inputs"], entry["outputs"], entry["exact"]) == (inputs, outputs, True)


def test_locations_that_rest_on_an_open_constant_are_not_exact(live, compiled):
    source = """layout(constant_id = 0) const int N = 2;
        layout(location = 0) out float sums[N];
        void main() { sums[0] = 1; }"""
    module = compiled("vert", source)
    entries = [live(module, flag) for flag in ("-O", "--specialize=N=3")]
    assert [(e["outputs"], e["exact"]) for e in entries] == [([0, 1], False), ([0, 1, 2], True)]


PUSHED = """
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int CASE = 0;
struct Light { float range; vec2 place; };
layout(push_constant) uniform Pushed {
  layout(offset = 16) int pick;
  float weights[3];
  layout(row_major) mat2x4 turn;
  Light light;
  float16_t low, high, last;
} pushed;
layout(location = 0) out float color;
void main() {
  if (CASE == 1) color = pushed.weights[pushed.pick];
  if (CASE == 2) color = pushed.turn[1].w;
  if (CASE == 3) color = pushed.light.place.y;
  if (CASE == 4) color = pushed.high;
}
"""


def test_the_range_of_push_constants_covers_the_members_that_are_read(ok, compiled):
    Path("v.json").write_text('{"CASE": [0, 1, 2, 3, 4]}')
    done = ok("--variants=v.json", "--manifest=-", compiled("frag", PUSHED), "-o", "out")
    unused, *entries = json.loads(done.stdout)["modules"]
    assert (unused["push_constants"], unused["push_constant_block"]) == (None, None)
    ranges = [(e["push_constants"]["offset"], e["push_constants"]["size"]) for e in entries]
    assert ranges == [(16, 16), (32, 32), (72, 8), (80, 4)]
    assert entries[0]["push_constant_block"] == {"offset": 16, "size": 72}


def test_untyped_pointers_hide_nothing(live, compiled):
    source = """layout(push_constant) uniform Pushed { float a, b; } pushed;
        layout(binding = 3) buffer Data { float value; } data[2];
        void main() { data[1].value = pushed.b; }"""
    entry = live(compiled("comp", source), "--convert-to-untyped")
    assert b"SPV_KHR_untyped_pointers" in Path("out.spv").read_bytes()
    assert layout(entry) == [(0, 3, "storage_buffer", 2)]
    assert entry["push_constants"]["offset"] + entry["push_constants"]["size"] == 8


TWO_STAGES = """; Version: 1.0
OpCapability Shader
{extension}
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %vertex "vertex" %preset
OpEntryPoint Fragment %fragment "fragment" %color
OpExecutionMode %fragment OriginUpperLeft
OpDecorate %preset Location 3
OpDecorate %color Location 1
OpDecorate %Data BufferBlock
OpMemberDecorate %Data 0 Offset 0
OpDecorate %in_set DescriptorSet 1
%in_set = OpDecorationGroup
OpGroupDecorate %in_set %first %second %third
OpDecorate %first Binding 1
OpDecorate %second Binding 2
OpDecorate %third Binding 3
%void = OpTypeVoid
%action = OpTypeFunction %void
%float = OpTypeFloat 32
%one = OpConstant %float 1
%Data = OpTypeStruct %float
%buffer = OpTypePointer Uniform %Data
%output = OpTypePointer Output %float
%first = OpVariable %buffer Uniform
%second = OpVariable %buffer Uniform
%third = OpVariable %buffer Uniform
%preset = OpVariable %output Output %one
%color = OpVariable %output Output
%vertex = OpFunction %void None %action
%1 = OpLabel
%2 = OpLoad %Data %first
OpReturn
OpFunctionEnd
%fragment = OpFunction %void None %action
%3 = OpLabel
OpStore %color %one
{use}
OpReturn
OpFunctionEnd
%never_called = OpFunction %void None %action
%4 = OpLabel
%5 = OpLoad %Data %third
OpReturn
OpFunctionEnd
"""


def test_all_entry_points_count_and_no_other_function(live, assembled):
    text = TWO_STAGES.format(extension="", use="%6 = OpLoad %Data %second")
    entry = live(assembled(text, "a.spv"))
    assert layout(entry) == [(1, 1, "storage_buffer", 1), (1, 2, "storage_buffer", 1)]
    assert (entry["stages"], entry["outputs"]) == (["Vertex", "Fragment"], [1, 3])


@pytest.mark.parametrize("is_swapped", [False, True])
def test_an_unknown_instruction_uses_all_that_it_may_name(live, assembled, is_swapped):
    extension = 'OpExtension "SPV_EXT_not_yet_written"'
    assembled(
        TWO_STAGES.format(extension=extension, use="%6 = OpCopyObject %buffer %second"), "a.spv"
    )
    known, unknown = struct.pack("<HH", 83, 4), struct.pack("<HH", 9999, 4)
    words = array.array("I", Path("a.spv").read_bytes().replace(known, unknown))
    if is_swapped:
        words.byteswap()
    Path("a.spv").write_bytes(words.tobytes())
    entry = live("a.spv", "-O")
    assert layout(entry) == [(1, 1, "storage_buffer", 1), (1, 2, "storage_buffer", 1)]
    assert (entry["outputs"], entry["exact"]) == ([1, 3], False)
