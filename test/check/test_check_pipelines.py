"""`whittle check … --against …`: faults between stages show, and other varyings alone do not."""

import re
import subprocess

import pytest

from harness.checker import lavapipe_environment

ENVIRONMENT = lavapipe_environment(subgroup_size=4)
MESH = "#extension GL_EXT_mesh_shader : require\n"


def varyings(direction, declarations):
    """'flat int a; vec2 b' gets the locations 0 and 1."""
    return "".join(
        f"layout(location = {location}) {direction} {declaration};"
        for location, declaration in enumerate(filter(None, declarations.split("; ")))
    )


def vertex(body, outputs="float a", more="", position="m * p"):
    """Its own position lies far off the target."""
    return {
        "vert": "layout(location = 0) in vec4 p; layout(binding = 0) uniform U { mat4 m; };"
        f"{varyings('out', outputs)}{more}"
        f"void main() {{ gl_Position = {position} + vec4(50, 0, 0, 0); {body} }}"
    }


def fragment(value="a", inputs="float a", more="", before=""):
    return {
        "frag": f"layout(location = 0) out vec4 color;{varyings('in', inputs)}{more}"
        f"void main() {{ {before} color = vec4({value}); }}"
    }


def tessellation(patch="1.0", level="2.0", position="1.0"):
    return {
        "tesc": "layout(vertices = 3) out; layout(location = 0) in float a[];"
        "layout(location = 0) out float b[]; layout(location = 1) patch out float c;"
        f"void main() {{ b[gl_InvocationID] = a[gl_InvocationID]; c = {patch};"
        f"gl_TessLevelOuter = float[](1, 2, 3, {level}); gl_TessLevelInner = float[](2, 3); }}",
        "tese": "layout(quads) in; layout(location = 0) in float b[];"
        "layout(location = 1) patch in float c; layout(location = 0) out float a;"
        "void main() { a = b[2] * gl_TessCoord.x * gl_TessCoord.y + c;"
        f"gl_Position = vec4({position}); }}",
    }


def geometry(value="b[1]", position="1.0", primitive="lines"):
    return {
        "geom": f"layout({primitive}) in; layout(triangle_strip, max_vertices = 4) out;"
        "layout(location = 0) in float b[]; layout(location = 0) out float a;"
        f"void emit() {{ a = {value}; gl_Position = vec4({position}); EmitVertex(); }}"
        "void main() { emit(); emit(); emit(); emit(); }"
    }


def mesh(value="0.5", position="1.0", more=""):
    return {
        "mesh": f"{MESH}layout(local_size_x = 3) in;"
        "layout(triangles, max_vertices = 3, max_primitives = 1) out;"
        f"layout(location = 0) out float a[]; {more}"
        "void main() { uint i = gl_LocalInvocationIndex; SetMeshOutputsEXT(3, 1);"
        f"gl_MeshVerticesEXT[i].gl_Position = vec4({position}); a[i] = {value};"
        "if (i == 0) gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); }"
    }


PAYLOAD = "taskPayloadSharedEXT float payload;"
PASS_ON = vertex("a = p.x;")
COLOR = "output location 0, offset"

# [[a|b]] marks where the second pipeline departs from the first. The pattern is what the report has
# to say.
DIFFERENCES = {
    "swapped_varyings": (
        vertex("[[a|b]] = p.x; [[b|a]] = p.y;", "float a; float b")
        | fragment("a - b", "float a; float b"),
        COLOR,
    ),
    "wrong_constant": (vertex("a = 0.3;") | fragment("[[a|0.301]]"), COLOR),
    "flat": (PASS_ON | fragment(inputs="[[|flat]] float a"), COLOR),
    "noperspective": (PASS_ON | fragment(inputs="[[|noperspective]] float a"), COLOR),
    "centroid": (PASS_ON | fragment(inputs="[[centroid|]] float a"), COLOR),
    "sample": (PASS_ON | fragment("a * a", "[[sample|]] float a"), COLOR),
    "position": (vertex("a = 1;", position="[[m * p|p * m]]") | fragment(), "output Position"),
    "clip_distance": (
        vertex("a = 1; gl_ClipDistance[0] = [[1|2]];") | fragment(),
        "output ClipDistance",
    ),
    "discard": (PASS_ON | fragment(before="[[if (a > 0.5) discard;|]]"), COLOR),
    "depth": (PASS_ON | fragment(before="gl_FragDepth = a * [[0.5|0.25]];"), "depth, offset"),
    "no_fragment_stage": (vertex("", "", position="[[m * p|p]]"), "output Position"),
    "storage_write": (
        vertex(
            "a = 1; s[gl_VertexIndex] = [[1|2]];", more="layout(binding = 1) buffer S { int s[]; };"
        )
        | fragment(),
        "set 0, binding 1",
    ),
    "transform_feedback": (
        vertex(
            "a = 1; x = [[p.x|p.y]];",
            more="layout(location = 1, xfb_buffer = 1, xfb_offset = 4) out float x;",
        )
        | fragment(),
        "transform feedback buffer 1, offset 4",
    ),
    "push_constants_of_the_second_stage": (
        vertex("a = x;", more="layout(push_constant) uniform P { float x; };")
        | fragment(
            "[[y|z]]",
            more="layout(push_constant) uniform P { layout(offset = 32) float y; float z; };",
        ),
        COLOR,
    ),
    "spec_constant_of_the_second_stage": (
        PASS_ON | fragment("[[k|2]]", more="layout(constant_id = 1) const int k = 2;"),
        "specialization constants changed",
    ),
    "patch_output": (PASS_ON | tessellation(patch="[[1.0|2.0]]") | fragment(), COLOR),
    "tessellation_level": (PASS_ON | tessellation(level="[[2.0|4.0]]") | fragment(), ""),
    "tessellated_position": (
        PASS_ON | tessellation(position="[[1.0|2.0]]") | fragment(),
        "output Position",
    ),
    "geometry_output": (PASS_ON | geometry("b[ [[1|0]] ]") | fragment(), COLOR),
    "geometry_position": (
        PASS_ON | tessellation() | geometry(position="[[1|2]]", primitive="triangles") | fragment(),
        "output Position",
    ),
    "mesh_output": (mesh("[[i|2 - i]]") | fragment(), COLOR),
    "mesh_position": (
        mesh(position="[[i|i + gl_WorkGroupID.x / 3]]") | fragment(),
        "mesh positions",
    ),
    "task_payload": (
        {"task": f"{MESH}{PAYLOAD} void main() {{ payload = [[1|2]]; EmitMeshTasksEXT(2, 1, 1); }}"}
        | mesh("payload", more=PAYLOAD)
        | fragment(),
        COLOR,
    ),
    "dropped_output": (
        vertex("[[a = 0;|]]", "", "[[layout(location = 0) out float a;|]]") | fragment(),
        "location 0, component 0: the Fragment stage reads float32 and the Vertex .* nothing",
    ),
    "other_scalar_type": (
        vertex("a = 0;", "[[float|int]] a") | fragment(),
        "reads float32 and the Vertex stage writes int32",
    ),
    "other_shape": (
        vertex("a[0] = a[1] = vec2(0);", "[[vec2[2]|mat2]] a") | fragment("a[1].x", "vec2 a[2]"),
        r"reads float32x2\[2\] and the Vertex stage writes float32x2x2",
    ),
    "longer_output": (
        vertex("a = p.xyz;", "vec3 a") | fragment("a.x", "[[vec3|vec2]] a"),
        "reads float32x2 and the Vertex stage writes float32x3",
    ),
    "other_rate": (
        mesh() | {"frag": MESH + fragment(inputs="[[|perprimitiveEXT]] float a")["frag"]},
        "reads per-primitive float32 and the MeshEXT stage writes float32",
    ),
}


@pytest.fixture
def check(built, tool, tmp_path):
    """check(pipeline, flags...) compares its two readings, with B's stages in reverse order."""

    def run(pipeline, *flags):
        sources = []
        for side, group in (("a", r"\1"), ("b", r"\2")):
            for stage, source in pipeline.items():
                # glslc drops these two extensions from the name of its output, and keeps others.
                sources.append(side + f".{stage}" * (2 if stage in ("task", "mesh") else 1))
                text = re.sub(r"\[\[(.*?)\|(.*?)\]\]", group, source)
                (tmp_path / sources[-1]).write_text(f"#version 450\n{text}")
        compiler = [tool("glslc"), "-c", "--target-env=vulkan1.2"]
        subprocess.run([*compiler, *sources], cwd=tmp_path, check=True)
        first, second = ([f"{side}.{stage}" for stage in pipeline] for side in "ab")
        command = [built("bin/whittle-check"), "--device=llvmpipe", *flags]
        command += [f"{name}.spv" for name in first] + ["--against"]
        command += [f"{name}.spv" for name in reversed(second)]
        return subprocess.run(
            command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True, check=False
        )

    return run


@pytest.mark.parametrize("name", DIFFERENCES)
def test_a_fault_shows(check, name):
    pipeline, report = DIFFERENCES[name]
    result = check(pipeline)
    assert re.match(f"different: .*{report}", result.stdout), result.stdout
    assert result.returncode == 1


@pytest.mark.parametrize(
    "pipeline",
    [
        vertex(
            "[[a = p.x; b = p.y; c = 0.3; unread = p;|ab = p.xy;]]",
            "[[float a|vec2 ab]]; float b; float c; vec4 unread",
        )
        | fragment("[[a, b, c|ab, 0.3]], 1", "[[float a|vec2 ab]]; float b; float c"),
        vertex("a = dvec3(p);", "dvec3 a") | fragment("a.z", "flat dvec3 a"),
        PASS_ON | tessellation() | geometry(primitive="triangles") | fragment(),
        mesh() | fragment(),
    ],
    ids=["repacked", "wide", "five_stages", "mesh"],
)
def test_the_same_image_is_the_same(check, pipeline):
    result = check(pipeline, "--rounds=8")
    assert result.stdout.startswith("same: 8 rounds from seed 1 on"), result.stdout
    assert result.returncode == 0


def test_what_only_the_rounding_of_interpolation_decides_is_left_out(check):
    pipeline = vertex("a = 0.3;") | fragment("[[a|0.3]] < 0.3 ? 0.001 : 0.0")
    assert re.match("same: .* unstable values left out", check(pipeline, "--rounds=1").stdout)


def test_an_empty_image_is_reported(check):
    result = check(vertex("a = 1; gl_CullDistance[0] = -1;") | fragment(), "--rounds=1")
    assert re.match(r"same: .*\(no pixel was drawn\)", result.stdout)


def test_the_second_pipeline_may_bend_a_rule_that_the_first_does(check):
    pipeline = vertex("a = p.xyz;", "vec3 a") | fragment("a.x", "vec2 a; float unread")
    assert check(pipeline, "--rounds=1").returncode == 0


@pytest.mark.parametrize(
    ("pipeline", "cause"),
    [
        (fragment(), "needs either a vertex or a mesh stage"),
        (PASS_ON | {"tesc": tessellation()["tesc"]}, "both tessellation stages or neither"),
        (mesh() | geometry(), "do not go with"),
        (PASS_ON | {"x.vert": PASS_ON["vert"]}, "two Vertex stages"),
        (PASS_ON | {"comp": "void main() {}"}, "no stage of a graphics pipeline"),
        (vertex("", "") | fragment(), "a.frag.spv do not match at location 0"),
    ],
)
def test_what_is_no_pipeline_is_not_run(check, pipeline, cause):
    result = check(pipeline)
    assert re.match(f"not run: .*{cause}", result.stdout), result.stdout
    assert result.returncode == 2
