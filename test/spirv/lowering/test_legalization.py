"""What HLSL front ends emit is not valid for Vulkan until it is legalized.

The files in legalize/ are cases as spirv_cases.py describes them. Those of fragment.cases and
compute.cases are HLSL that defines `shade` or `work`. Their `LEGAL:` lines are the body of a
function that computes the same without needing to be legalized, and both are run.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest
from hlsl_frames import FRAMES, hlsl_source
from spirv_cases import Case, read_cases, run

HERE = Path(__file__).parent / "legalize"
HLSL = [
    pytest.param(stage, case, id=case.name)
    for stage in FRAMES
    for case in read_cases(HERE / f"{stage}.cases")
]
OTHERS = [
    case for path in sorted(HERE.iterdir()) if path.stem not in FRAMES for case in read_cases(path)
]


@pytest.fixture
def compile_hlsl(compile_glsl):
    def compile_to_file(stage, source, *flags, name="shader"):
        flags = ["-D", "-e", "main", "--target-env", "vulkan1.1", *flags]
        return compile_glsl(source, f"{name}.{stage[:4]}", *flags)

    return compile_to_file


def is_valid_for_vulkan(tool, module):
    command = [tool("spirv-val"), "--target-env", "vulkan1.3", module]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def legalizing(case):
    """The case with --legalize-hlsl for its flags, and with what holds for every result."""
    copy = r"(%\d+) = OpTypeImage [\s\S]*OpTypePointer (Function|Private) \1$"
    return Case(
        case.name, f"{case.text}\n// FLAGS: --verify-each --legalize-hlsl\n// GONE: {copy}\n"
    )


@pytest.mark.parametrize(("stage", "case"), HLSL)
def test_hlsl_becomes_valid_and_computes_what_it_says(
    stage, case, compile_hlsl, whittle, tool, built, tmp_path
):
    module = compile_hlsl(stage, hlsl_source(stage, case.text), "-Od")
    assert not is_valid_for_vulkan(tool, module)
    assert not (problems := legalizing(case).unmet(whittle, tool, module)), "\n".join(problems)
    legal_source = hlsl_source(stage, case.text, " ".join(case.fields("LEGAL")))
    legal = compile_hlsl(stage, legal_source, name="legal")
    verdict = run(built("bin/whittle-check"), "--rounds=12", legal, tmp_path / "out.spv")
    assert "no written value" not in verdict


@pytest.mark.parametrize("case", OTHERS, ids=lambda case: case.name)
def test_case(case, whittle, tool, tmp_path):
    module = case.compile(tool, tmp_path)
    assert not (problems := case.unmet(whittle, tool, module, "--verify-each")), "\n".join(problems)
    assert is_valid_for_vulkan(tool, tmp_path / "out.spv")


def test_an_empty_result_is_not_stored(compile_hlsl, whittle, tool, tmp_path):
    source = """struct Nothing {}; RWTexture2D<uint> counts : register(u0);
        Nothing main() { Nothing result; counts[uint2(0, 0)] = 1; return result; }"""
    module = compile_hlsl("fragment", source, "-Od")
    assert not is_valid_for_vulkan(tool, module)
    assert whittle("--legalize-hlsl", module, "-o", tmp_path / "out.spv").returncode == 0
    assert is_valid_for_vulkan(tool, tmp_path / "out.spv")


# Each is HLSL that has no legal form, with the end of the message about its last line.
HOPELESS = {
    "offset from a uniform": (
        "float4 shade(float2 at) {\nreturn picture.Sample(filtering, at, int2(n, 0)); }",
        "a texel offset is not a constant",
    ),
    "offset from a counter that need not end its loop": (
        "float4 shade(float2 at) { float4 sum = 0; for (int a = 0; a < 2 || a < n; ++a)\n"
        "sum += picture.Sample(filtering, at, int2(a, 0)); return sum; }",
        "a texel offset is not a constant",
    ),
    "offset from a lane that an inner loop may advance": (
        "float4 shade(float2 at) { float4 sum = 0; for (int2 by = 0; by.y < 2; ++by.y) {\n"
        "for (by.x = 0; by.x < n; ++by.x) by.y -= k;\n"
        "sum += picture.Sample(filtering, at, int2(by.y, 0)); } return sum; }",
        "a texel offset is not a constant",
    ),
    "offset from a table that holds a uniform": (
        "float4 shade(float2 at) { int2 taps[2] = {int2(1, 0), int2(k, 0)};\n"
        "return picture.Sample(filtering, at, taps[n & 1]); }",
        "a texel offset is not a constant",
    ),
    "bias on a texture that each fragment chooses": (
        "float4 shade(float2 at) { Texture2D chosen = picture;\nif (at.x > 0) chosen = detail;\n"
        "return chosen.SampleBias(filtering, at, 1); }",
        "the resource 'chosen' is chosen at run time",
    ),
}


@pytest.mark.parametrize("flags", [["-g"], ["-gV"]], ids=["OpLine", "DebugLine"])
@pytest.mark.parametrize("name", HOPELESS)
def test_what_stays_illegal_is_an_error_at_its_line(name, flags, compile_hlsl, whittle, tmp_path):
    text, message = HOPELESS[name]
    source = hlsl_source("fragment", text)
    line = source[: source.index(text) + len(text)].count("\n") + 1
    module = compile_hlsl("fragment", source, "-Od", *flags)
    output = tmp_path / "out.spv"
    output.write_text("as it was")
    for more in [], ["-O"], ["--strip-debug", "-Os"], ["--target-env=vulkan1.1"]:
        done = whittle("--legalize-hlsl", *more, module, "-o", output)
        assert done.returncode == 1
        assert f"shader.frag:{line}: cannot legalize: " in done.stderr
        assert message in done.stderr
        assert output.read_text() == "as it was"


@pytest.mark.parametrize("name", HOPELESS)
def test_other_environments_get_a_result_that_is_valid_for_them(
    name, compile_hlsl, whittle, tool, tmp_path
):
    module = compile_hlsl("fragment", hlsl_source("fragment", HOPELESS[name][0]), "-Od")
    done = whittle("--target-env=spv1.3", "--legalize-hlsl", "-O", module, "-o", tmp_path / "o.spv")
    assert done.returncode == 0, done.stderr
    run(tool("spirv-val"), "--target-env", "spv1.3", tmp_path / "o.spv")


def test_only_the_result_of_all_flags_must_be_legal(whittle, tool, tmp_path):
    text = """OpName %pair "pair"
OpDecorate %pair DescriptorSet 0
OpDecorate %pair Binding 1
%Image = OpTypeImage %uint Buffer 0 0 0 2 R32ui
OpCapability ImageBuffer
%Pair = OpTypeStruct %Image %Image
%to_Pair = OpTypePointer UniformConstant %Pair
%to_Image = OpTypePointer UniformConstant %Image
%pair = OpVariable %to_Pair UniformConstant
%second = OpAccessChain %to_Image %pair %u1
%image = OpLoad %Image %second
OpImageWrite %image %u0 %u
"""
    module, output = Case("pair.spvasm", text).compile(tool, tmp_path), tmp_path / "out.spv"
    done = whittle("--legalize-hlsl", module, "-o", output)
    assert (done.returncode, output.exists()) == (1, False)
    advice = re.search(r"'pair' is a struct of descriptors.*; (--\S+) splits it", done.stderr)
    assert whittle("--legalize-hlsl", advice[1], module, "-o", output).returncode == 0
    assert is_valid_for_vulkan(tool, output)


COMPILERS = {
    "glslang": ["glslang", "-V", "-D", "-e", "main", "--target-env", "vulkan1.1"],
    "glslc": ["glslc", "-x", "hlsl", "--target-env=vulkan1.1"],
    "glslc -O": ["glslc", "-x", "hlsl", "--target-env=vulkan1.1", "-O"],
}


@pytest.fixture
def compile_on_our_library(tool, built, tmp_path):
    def compile_to_file(compiler, source):
        (tmp_path / "a.frag").write_text(source)
        program, *flags = COMPILERS[compiler]
        environment = os.environ | {"LD_PRELOAD": str(built("lib/compat/libSPIRV-Tools-opt.so"))}
        command = [tool(program), *flags, "a.frag", "-o", "a.spv"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )
        return tmp_path / "a.spv", done.stderr

    return compile_to_file


@pytest.mark.parametrize("compiler", COMPILERS)
def test_unmodified_compilers_legalize_on_our_library(compiler, compile_on_our_library, tool):
    for case in read_cases(HERE / "fragment.cases")[::5]:
        module, messages = compile_on_our_library(compiler, hlsl_source("fragment", case.text))
        assert "legalize" not in messages
        assert is_valid_for_vulkan(tool, module), case.name


def test_the_library_only_warns_of_what_stays_illegal(compile_on_our_library, tool):
    text, message = HOPELESS["offset from a uniform"]
    module, messages = compile_on_our_library("glslang", hlsl_source("fragment", text))
    assert re.search(f"^warning: .*cannot legalize: .*{message}", messages, re.M)
    assert "OpFunctionCall" not in run(tool("spirv-dis"), module)
