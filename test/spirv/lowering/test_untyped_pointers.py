"""What the other flags make of untyped pointers."""

from pathlib import Path

import pytest
from spirv_cases import Case, read_cases, run

CONVERTED = [
    case
    for case in read_cases(Path(__file__).with_name("untyped.flags.cases"))
    if not case.name.startswith("keeps_")
]


@pytest.fixture
def optimize(whittle, tool):
    """optimize(case, module, name, flags...) is the path of the result, which is valid."""

    def write(case, module, name, *flags):
        output = module.with_name(f"{name}.spv")
        done = whittle(*flags, module, "-o", output)
        assert done.returncode == 0, done.stderr
        run(tool("spirv-val"), "--target-env", case.environment, output)
        return output

    return write


@pytest.mark.parametrize("case", CONVERTED, ids=lambda case: case.name)
def test_converted_module_can_be_optimized(case, optimize, tool, assert_same, tmp_path):
    module = case.build(tool, tmp_path)
    converted = optimize(case, module, "converted", "--convert-to-untyped")
    twice = optimize(case, converted, "twice", "--convert-to-untyped")
    assert twice.stat().st_size == converted.stat().st_size
    optimize(case, converted, "read_again", "-O")
    assert_same(case, module, optimize(case, module, "at_once", "--convert-to-untyped", "-O"))


WILD_INDICES = Case(
    "wild.comp",
    """// ENV: vulkan1.3
// CHECK: --max-parameter=100000
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Part { int few[3]; layout(row_major) mat2 m; ivec2 rest[]; } parts[2];
layout(binding = 1) uniform Knobs { int a, b, c, d; };
void main() {
  parts[a].few[b] = parts[b].rest[c][d] + 1;
  parts[1].m[c] = parts[0].m[-d];
  parts[0].rest[d * 4096].x = 7;
}
""",
)


def test_untyped_indices_are_clamped_as_typed_ones_are(optimize, tool, assert_same, tmp_path):
    case = WILD_INDICES
    module = case.build(tool, tmp_path)
    typed = optimize(case, module, "typed", "--graphics-robust-access")
    untyped = optimize(case, module, "untyped", "--convert-to-untyped", "--graphics-robust-access")
    listings = [run(tool("spirv-dis"), path) for path in (typed, untyped)]
    assert listings[0].count(" SClamp ") == listings[1].count(" SClamp ") == 8
    assert listings[1].count("OpUntypedArrayLengthKHR") == 2
    assert_same(case, typed, untyped)


def with_views(body):
    """A buffer of two-word elements, and other types to take it for. `%u` is a wild index."""
    return Case(
        "views.spvasm",
        """OpCapability UntypedPointersKHR
OpExtension "SPV_KHR_untyped_pointers"
OpDecorate %list DescriptorSet 0
OpDecorate %list Binding 1
OpDecorate %Pairs Block
OpDecorate %Words Block
OpDecorate %Quads Block
OpMemberDecorate %Pairs 0 Offset 0
OpMemberDecorate %Words 0 Offset 0
OpMemberDecorate %Quads 0 Offset 0
OpDecorate %pairs ArrayStride 8
OpDecorate %float_pairs ArrayStride 8
OpDecorate %words ArrayStride 4
OpDecorate %quads ArrayStride 16
OpDecorate %two_words ArrayStride 4
OpDecorate %three_words ArrayStride 4
%u3 = OpConstant %uint 3
%u8 = OpConstant %uint 8
%u12 = OpConstant %uint 12
%uvec2 = OpTypeVector %uint 2
%vec2 = OpTypeVector %float 2
%uvec4 = OpTypeVector %uint 4
%pairs = OpTypeRuntimeArray %uvec2
%float_pairs = OpTypeRuntimeArray %vec2
%words = OpTypeRuntimeArray %uint
%quads = OpTypeRuntimeArray %uvec4
%two_words = OpTypeArray %uint %u2
%three_words = OpTypeArray %uint %u3
%Pairs = OpTypeStruct %pairs
%Words = OpTypeStruct %words
%Quads = OpTypeStruct %quads
%any = OpTypeUntypedPointerKHR StorageBuffer
%to_Pairs = OpTypePointer StorageBuffer %Pairs
%list = OpVariable %to_Pairs StorageBuffer
%array = OpUntypedAccessChainKHR %any %Pairs %list %u0
%first = OpUntypedAccessChainKHR %any %Pairs %list %u0 %u0
"""
        + body,
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%p = OpUntypedAccessChainKHR %any %pairs %array %u", "LengthKHR %uint %Pairs"),
        ("%p = OpUntypedAccessChainKHR %any %float_pairs %array %u", "LengthKHR %uint %Pairs"),
        ("%p = OpUntypedAccessChainKHR %any %pairs %list %u", "LengthKHR %uint %Pairs"),
        ("%p = OpUntypedAccessChainKHR %any %Words %list %u0 %u", "LengthKHR %uint %Words"),
        ("%p = OpUntypedAccessChainKHR %any %two_words %first %u", "%uint_0 %uint_1\n"),
    ],
)
def test_another_type_that_fits_is_clamped(body, expected, optimize, tool, tmp_path):
    names = 'OpName %Pairs "Pairs"\nOpName %Words "Words"\n'
    case = with_views(f"{names}{body}\nOpStore %p %f\nOpCopyMemory %at_u %p\n")
    output = optimize(case, case.build(tool, tmp_path), "out", "--graphics-robust-access")
    text = run(tool("spirv-dis"), output)
    assert text.count(" SClamp ") == 1
    assert expected in text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("%x = OpLoad %uvec4 %first", "more bytes"),
        ("%x = OpUndef %uvec4\nOpStore %array %x", "more bytes"),
        ("%p = OpCopyObject %any %first\n%x = OpLoad %three_words %p", "more bytes"),
        ("%p = OpUntypedAccessChainKHR %any %three_words %first %u", "more bytes"),
        ("%p = OpUntypedAccessChainKHR %any %Quads %list %u0 %u", "more bytes"),
        ("OpCopyMemorySized %first %array %u12", "more bytes"),
        ("OpCopyMemorySized %first %array %u", "more bytes"),
        (
            "; INPUT: not yet legal\n"
            "OpDecorate %spaced ArrayStride 8\n%spaced = OpTypeUntypedPointerKHR StorageBuffer\n"
            "%p = OpUntypedAccessChainKHR %spaced %Pairs %list %u0 %u0\n"
            "%q = OpUntypedPtrAccessChainKHR %spaced %uvec2 %p %u",
            "an OpUntypedPtrAccessChainKHR",
        ),
        ("%p = OpUntypedAccessChainKHR %any %words %array %u", "length is not known"),
        ("%p = OpUntypedAccessChainKHR %any %pairs %first %u", "length is not known"),
        ("%p = OpUntypedAccessChainKHR %any %Words %first %u0 %u", "has no length"),
    ],
)
def test_what_no_clamp_can_bound_is_refused(body, cause, whittle, tool, tmp_path):
    module = with_views(body + "\n").build(tool, tmp_path)
    done = whittle("--graphics-robust-access", module, "-o", tmp_path / "out.spv")
    assert done.returncode == 1
    assert cause in done.stderr
    assert not (tmp_path / "out.spv").exists()


def test_a_stride_over_untyped_memory_is_refused(whittle, tool, tmp_path):
    case = next(case for case in CONVERTED if case.name.startswith("cooperative"))
    flags = ["--convert-to-untyped", "--graphics-robust-access"]
    done = whittle(*flags, case.build(tool, tmp_path), "-o", tmp_path / "out.spv")
    assert done.returncode == 1
    assert "an untyped pointer in an OpCooperativeMatrixLoadKHR" in done.stderr
