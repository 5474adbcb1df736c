"""`whittle check` on lavapipe: each kind of input reaches the shader, each output is compared."""

import os
import re
import struct
import subprocess

import pytest

COMPUTE = """#version 450
#extension GL_EXT_buffer_reference : enable
#extension GL_EXT_shader_realtime_clock : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(local_size_x = 4) in;
layout(set = 1, binding = 2) buffer Out { uint u[16]; float f[16]; };
#define i gl_GlobalInvocationID.x
"""
GRAPHICS = "#version 450\n"
OP_FUNCTION = struct.pack("<HH", 54, 5)
ENVIRONMENT = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true", "GALLIVM_PERF": "nopt"}


def compute(body, declarations=""):
    return "comp", f"{COMPUTE}{declarations}\nvoid main() {{ {body} }}"


def vertex(body, declarations=""):
    return "vert", f"{GRAPHICS}{declarations}\nvoid main() {{ {body} }}"


def fragment(body, declarations=""):
    output = "layout(location = 0) out vec4 color;"
    return "frag", f"{GRAPHICS}{output}{declarations}\nvoid main() {{ {body} }}"


# In each shader, [[a|b]] marks where the second module departs from the first. The pattern is the
# place that the report has to name.
DIFFERENCES = {
    "integer": (compute("u[i] += [[1u|2u]];"), "set 1, binding 2, offset 0"),
    "last_workgroup": (compute("if (i == 15u) u[i] = [[1u|2u]];"), "binding 2, offset 60"),
    "float": (compute("f[i] *= [[2.0|2.01]];"), "binding 2, offset 64"),
    "edge_value": (compute("if (u[i] == 0x80000000u) u[i] = [[1u|2u]];"), "binding 2"),
    "high_bits": (compute("u[i] = u[i] [[>> 20|>> 21]];"), "binding 2"),
    "nan_for_a_number": (compute("f[i] = [[1.0|uintBitsToFloat(0x7fc00000u)]];"), "against nan"),
    "sensitive_float": (
        compute("if (i == 0u) f[0] = sin(1000.0 * (fract(f[1]) + 2.0)) [[+|-]] 0.5;"),
        "binding 2, offset 64.*round 1;",
    ),
    "integer_view_of_floats": (
        compute(
            "if (reals[i + 16u] != 7.0) words[i] = [[1u|2u]];",
            "layout(binding = 0) buffer F { float reals[]; };"
            "layout(binding = 0) buffer W { uint words[]; };",
        ),
        "set 0, binding 0, offset 0",
    ),
    "beside_an_undefined_value": (
        compute("uint v; if (i == 3u) v = [[1u|2u]]; u[i] = v;"),
        "binding 2, offset 12",
    ),
    "uniform_matrix": (
        compute(
            "f[i] = [[m[0].y|m[1].x]];", "layout(binding = 0, row_major) uniform U { mat3 m; };"
        ),
        "binding 2",
    ),
    "push_constant": (
        compute("u[i] = [[a|b]];", "layout(push_constant) uniform P { uint a, b; };"),
        "binding 2",
    ),
    "half_array": (
        compute("h[i] += [[1.0hf|2.0hf]];", "layout(binding = 0) buffer H { float16_t h[]; };"),
        "set 0, binding 0, offset 0",
    ),
    "buffer_array": (
        compute("b[1].x[i] = [[1|2]];", "layout(binding = 0) buffer B { int x[]; } b[2];"),
        "binding 0, element 1",
    ),
    "buffer_address": (
        compute(
            "r.x[i] += [[1|2]];",
            "layout(buffer_reference) buffer R { int x[]; };"
            "layout(push_constant) uniform P { R r; };",
        ),
        "addressed buffer 0",
    ),
    "frozen_spec_constant": (
        compute("u[i] = [[k|3u]];", "layout(constant_id = 7) const uint k = 3u;"),
        "specialization constants changed",
    ),
    "storage_image": (
        compute(
            "imageStore(im, ivec2(i, 1), imageLoad(im, ivec2(i, 1)).[[zyxw|yxzw]]);",
            "layout(binding = 0, rgba8) uniform image2D im;",
        ),
        "set 0, binding 0",
    ),
    "texel_buffer": (
        compute(
            "u[i] = texelFetch(t, int(i)).[[x|y]];", "layout(binding = 0) uniform usamplerBuffer t;"
        ),
        "binding 2",
    ),
    "mip_level": (
        compute(
            "f[i] = textureLod(t, vec3(f[i]), [[0.0|1.0]]).x;",
            "layout(binding = 0) uniform samplerCube t;",
        ),
        "binding 2",
    ),
    "vertex_position": (
        vertex("gl_Position = vec4(p, [[1|2]]);", "layout(location = 3) in vec3 p;"),
        "vertex 0, output Position, offset 12",
    ),
    "vertex_varying": (
        vertex(
            "gl_Position = vec4(0); o = mat2(1, 2, 3, [[gl_VertexIndex|0]]);",
            "layout(location = 2) out mat2 o;",
        ),
        "vertex 1, output location 2, offset 12",
    ),
    "vertex_with_its_own_capture": (
        vertex(
            "gl_Position = vec4(0); o = [[1.0|2.0]]; p = 0.0;",
            "layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out float o;"
            "layout(location = 1, xfb_buffer = 1, xfb_offset = 0) out float p;",
        ),
        "vertex 0, output location 0, offset 0",
    ),
    "perspective": (
        fragment("color = v;", "layout(location = 0) [[smooth|noperspective]] in vec4 v;"),
        "output location 0",
    ),
    "fragment_input": (
        fragment(
            "color = vec4(v.[[x|y]], n, 0, 0);",
            "layout(location = 1) in vec2 v; layout(location = 4) flat in int n;",
        ),
        "output location 0",
    ),
    "discard": (
        fragment("color = vec4(0); if (!gl_FrontFacing) [[discard|return]];"),
        "location 0",
    ),
    "depth": (fragment("color = vec4(0); gl_FragDepth = [[0.25|0.5]];"), "depth"),
    "separate_sampler": (
        fragment(
            "color = texture(sampler2DArray(t, s), vec3(gl_FragCoord.xy / 64.0, [[0|1]]));",
            "layout(binding = 0) uniform texture2DArray t; layout(binding = 1) uniform sampler s;",
        ),
        "output location 0",
    ),
    "shadow_sampler": (
        fragment(
            "color = vec4(texture(t, vec3(gl_FragCoord.xy / 64.0, [[0.25|0.75]])));",
            "layout(binding = 0) uniform sampler2DShadow t;",
        ),
        "output location 0",
    ),
    "input_attachment": (
        fragment(
            "color = subpassLoad(a).[[xyzw|xywz]];",
            "layout(input_attachment_index = 1, binding = 0) uniform subpassInput a;",
        ),
        "output location 0, offset 8",
    ),
}


@pytest.fixture(scope="module")
def check(built):
    def run(*arguments):
        command = [built("bin/whittle-check"), "--device=llvmpipe", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, check=False)

    return run


def write_pairs(glslc, folder, shaders):
    """Compiles each shader's two readings into folder/a/NAME.STAGE.spv and folder/b."""
    for side, group in (("a", r"\1"), ("b", r"\2")):
        (folder / side).mkdir()
        for name, (stage, source) in shaders.items():
            text = re.sub(r"\[\[(.*?)\|(.*?)\]\]", group, source)
            (folder / side / f"{name}.{stage}").write_text(text)
        sources = [f"{name}.{stage}" for name, (stage, _) in shaders.items()]
        command = [glslc, "-c", "--target-env=vulkan1.2", *sources]
        subprocess.run(command, cwd=folder / side, check=True)
    return folder / "a", folder / "b"


@pytest.fixture
def pair(tool, tmp_path):
    def write(shader):
        folders = write_pairs(tool("glslc"), tmp_path, {"shader": shader})
        return [folder / f"shader.{shader[0]}.spv" for folder in folders]

    return write


def reports(result):
    return {line.partition(".")[0]: line.partition(": ")[2] for line in result.stdout.splitlines()}


def test_a_change_shows_in_every_kind_of_input_and_output(check, tool, tmp_path):
    shaders = {name: shader for name, (shader, _) in DIFFERENCES.items()}
    first, second = write_pairs(tool("glslc"), tmp_path, shaders)

    unchanged = check(first, first)
    assert unchanged.returncode == 0, unchanged.stdout
    assert all(
        text.startswith("same: 24 rounds from seed 1 on") for text in reports(unchanged).values()
    )

    changed = check(first, second)
    assert changed.returncode == 1
    for name, (_, place) in DIFFERENCES.items():
        assert re.match(f"different: .*{place}", reports(changed)[name]), name


def test_a_difference_names_both_values_and_the_seed(check, pair):
    result = check(*pair(compute("if (i == 2u) u[i] = [[7u|255u]];")), "--seed=99")
    assert result.returncode == 1
    assert result.stdout == (
        "different: set 1, binding 2, offset 8: 7 (0x7) against 255 (0xff) "
        "(seed 99, round 1; 1 differing)\n"
    )


def test_the_tolerance_for_floats_can_be_set(check, pair):
    modules = pair(compute("f[i] = [[1.0|1.00001]];"))
    assert check(*modules).returncode == 0
    assert check(*modules, "--tolerance=1e-6").returncode == 1


def test_parameters_can_be_bounded(check, pair):
    push = "layout(push_constant) uniform P { uint count; };"
    modules = pair(compute("u[i] = [[count|min(count, 2u)]];", push))
    assert check(*modules, "--max-parameter=2").returncode == 0
    assert check(*modules, "--max-parameter=3").returncode == 1


def test_a_bound_on_parameters_leaves_storage_buffers_alone(check, pair):
    modules = pair(compute("u[i] = 1u + [[u[i]|min(u[i], 1000u)]];"))
    assert check(*modules, "--max-parameter=5").returncode == 1


def test_an_ill_conditioned_float_raises_no_alarm(check, pair):
    modules = pair(compute("f[i] = fract([[f[i] * 43758.5 * 3.0|f[i] * 131275.6]] + 0.5);"))
    assert "unstable values left out" in check(*modules, "--rounds=1").stdout
    assert check(*modules, "--rounds=1", "--tolerance=0").returncode == 1


def test_what_the_reference_never_wrote_raises_no_alarm(check, pair):
    modules = pair(compute("uvec2 v[[| = uvec2(9u)]]; if (u[i] == 1u) v.y = 5u; u[i] = v.y;"))
    assert re.match("same: .* undefined values left out", check(*modules).stdout)
    assert check(*modules, "--tolerance=0").returncode == 1


def test_signed_fixed_point_texels_may_differ_by_one_step(check, pair):
    image = "layout(binding = 0, r8_snorm) uniform image2D im;"
    modules = pair(compute("imageStore(im, ivec2(i), vec4([[0.0|-0.008]]));", image))
    assert check(*modules).returncode == 0
    assert "0 (0x0) against -1 (0xff)" in check(*modules, "--tolerance=0").stdout


def test_floats_keep_their_tolerance_beside_an_unwritten_view(check, pair):
    views = (
        "layout(binding = 0) buffer W { uint words[]; };"
        "layout(binding = 0) buffer F { float reals[]; };"
    )
    modules = pair(compute("if (words[i + 16u] != 7u) reals[i] = [[1.0|1.00001]];", views))
    assert check(*modules).returncode == 0


@pytest.mark.parametrize("body", ["if (i > 99u) u[0] = 1u;", "f[i] = uintBitsToFloat(~0u);"])
def test_a_verdict_that_rests_on_nothing_says_so(check, pair, body):
    assert "no written value to compare" in check(*pair(compute(body))).stdout


def test_a_buffer_grows_with_the_constant_that_sizes_it(check, pair):
    sized = "layout(constant_id = 1) const int n = 4; layout(binding = 0) buffer B { int x[n]; };"
    modules = pair(compute("if (i == 0u) x[n - 1] = [[1|2]];", sized))
    assert "binding 0, offset 252" in check(*modules, "--spec=1=64").stdout


def test_frozen_spec_constants_agree_at_their_defaults(check, pair):
    modules = pair(DIFFERENCES["frozen_spec_constant"][0])
    assert check(*modules, "--default-spec-constants").returncode == 0


def test_spec_constants_can_be_set(check, pair):
    constants = (
        "layout(constant_id = 7) const int k = 3; layout(constant_id = 8) const float r = 1;"
    )
    modules = pair(compute("u[i] = [[k|-5]]; f[i] = [[r|0.5]];", constants))
    assert check("--spec", "7=-5,8=0.5", *modules).returncode == 0
    assert check("--spec", "7=-5", *modules).returncode == 1
    assert "'0.5' is no value for" in check("--spec=7=0.5", *modules).stdout


def test_the_dispatch_size_can_be_set(check, pair):
    modules = pair(compute("if (gl_WorkGroupID.y == 1u) u[i] = [[1u|2u]];"))
    assert check(*modules).returncode == 0
    assert check("--workgroups", "1,2", *modules).returncode == 1


def test_a_module_that_differs_from_itself_is_non_deterministic(check, pair):
    result = check(*pair(compute("u[i] = clockRealtime2x32EXT().x;")))
    assert result.returncode == 2
    assert result.stdout.startswith("non-deterministic: ")


def test_a_hang_or_crash_ends_in_a_message_and_the_next_pair_still_runs(check, tool, tmp_path):
    # Lavapipe cuts a loop off, but not the 64 million invocations that each run one.
    slow = compute("for (uint k = 0u; k < 60000u; k++) atomicAdd(u[0], i);")
    wild = "layout(buffer_reference) buffer R { uint x; };"
    crash = compute("u[i] = [[0u|R(uint64_t(u[i]) + 8ul).x]];", wild)
    shaders = {"a_hang": slow, "b_crash": crash, "c_fine": compute("u[0] = 1u;")}
    folders = write_pairs(tool("glslc"), tmp_path, shaders)
    result = check(*folders, "--timeout=1", "--workgroups=4000", "--rounds=1")
    assert result.returncode == 2
    assert re.match("not run: .*a_hang.* did not finish in 1 s", reports(result)["a_hang"])
    assert re.match("not run: .*b/b_crash.* crashed the driver", reports(result)["b_crash"])
    assert reports(result)["c_fine"].startswith("same")


def test_either_byte_order_is_read(check, pair):
    first, second = pair(compute("u[i] += 1u;"))
    count = second.stat().st_size // 4
    second.write_bytes(struct.pack(f">{count}I", *struct.unpack(f"<{count}I", second.read_bytes())))
    assert check(first, second).returncode == 0


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda _: b"#version 450\nvoid main() {}\n", "not a SPIR-V module"),
        (lambda _: b"", "is empty"),
        (lambda module: module[:20], "cut short"),
        (lambda module: module[: module.index(OP_FUNCTION)], "cut short"),
        (lambda module: module[:-4], "cut short"),
        (lambda module: module[:-5], "cut short"),
        (lambda module: module.replace(b"main", b"mein"), "no GLCompute entry point 'main'"),
    ],
)
def test_a_bad_module_is_refused_with_its_cause(check, pair, spoil, cause):
    first, second = pair(compute("u[i] = 1u;"))
    second.write_bytes(spoil(second.read_bytes()))
    result = check(first, second)
    assert result.returncode == 2
    assert cause in result.stdout
    assert str(second) in result.stdout


def test_a_missing_folder_is_named(check, tmp_path):
    result = check(tmp_path, tmp_path / "absent")
    assert result.returncode == 2
    assert f"there is no folder '{tmp_path / 'absent'}'" in result.stderr


def test_an_output_that_cannot_be_read_back_is_not_run(check, pair):
    extension = "#extension GL_ARB_shader_stencil_export : require\n"
    source = f"{GRAPHICS}{extension}void main() {{ gl_FragStencilRefARB = [[1|2]]; }}"
    result = check(*pair(("frag", source)))
    assert result.returncode == 2
    assert "stencil export" in result.stdout


def test_another_stage_is_not_run(check, pair):
    source = f"{GRAPHICS}layout(points) in; layout(points, max_vertices = 1) out; void main() {{}}"
    result = check(*pair(("geom", source)))
    assert result.returncode == 2
    assert "not Geometry" in result.stdout


@pytest.mark.parametrize(
    "flag", ["--rounds=0", "--tolerance=-1", "--tolerance=nan", "--spec=x", "--unknown"]
)
def test_a_bad_flag_is_status_2(check, flag):
    result = check("a.spv", "b.spv", flag)
    assert result.returncode == 2
    assert flag.partition("=")[0] in result.stderr
