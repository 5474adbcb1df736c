"""The tools that read the optimizer's output take it as they took its input."""

import pytest
from spirv_cases import Case

from harness.consumers import CONSUMERS, find_consumer_problems
from harness.random_shaders import EXACTLY, compile_shaders, optimize
from shadergen import profile_of

SEEDS = range(20)

# The sum of 0, 1 and 2, which are read from an array. Its phis are for the test to order.
SUM = """
%u3 = OpConstant %uint 3
%Row = OpTypeArray %uint %u3
%numbers = OpConstantComposite %Row %u0 %u1 %u2
%to_Row = OpTypePointer Private %Row
%to_number = OpTypePointer Private %uint
%row = OpVariable %to_Row Private
OpStore %row %numbers
OpBranch %head
%head = OpLabel
{}
{}
%more = OpULessThan %bool %i %u2
OpLoopMerge %after %body None
OpBranchConditional %more %body %after
%body = OpLabel
%next = OpIAdd %uint %i %u1
%at = OpAccessChain %to_number %row %i
%number = OpLoad %uint %at
%total = OpIAdd %uint %sum %number
OpBranch %head
%after = OpLabel
OpStore %at_u %sum
"""
SUM_PHI = "%sum = OpPhi %uint %u %entry %total %body"
COUNTER_PHI = "%i = OpPhi %uint %u0 %entry %next %body"


@pytest.fixture(autouse=True)
def programs(built, tool):
    built("bin/whittle-check")
    tool("glslc")
    tool("spirv-cross")


def test_consumers_take_optimized_random_shaders(built, tmp_path):
    before, after = tmp_path / "before", tmp_path / "after"
    assert optimize(compile_shaders(SEEDS, before), [built("bin/whittle"), "-O"], after) == {}
    portable = {f"{seed}.spv" for seed in SEEDS if profile_of(seed).portable}
    for consumer in CONSUMERS:
        problems = find_consumer_problems(consumer, before, after, tmp_path, EXACTLY)
        faults = {name: problem.text for name, problem in problems.items() if problem.is_fault}
        assert faults == {}, consumer
        meant = portable if consumer == "wgpu" else {f"{seed}.spv" for seed in SEEDS}
        assert len(meant & problems.keys()) <= len(meant) // 4, f"{consumer} tested too few"


@pytest.fixture
def problem(tool, tmp_path):
    """What a consumer holds against one shader that is given out as the optimized other."""

    def find(consumer, name, before, after):
        for side, text in (("before", before), ("after", after)):
            (tmp_path / side).mkdir()
            Case(name, text).build(tool, tmp_path / side)
        folders = (tmp_path / "before", tmp_path / "after", tmp_path)
        return find_consumer_problems(consumer, *folders, EXACTLY).get("in.spv")

    return find


def test_an_order_of_phis_that_spirv_cross_mistranslates_is_a_fault(problem):
    orders = (SUM.format(SUM_PHI, COUNTER_PHI), SUM.format(COUNTER_PHI, SUM_PHI))
    found = problem("glsl", "sum.spvasm", *orders)
    assert found.is_fault and found.text.startswith("different: ")


NEGATION = "%minus = OpSNegate %uint %u\nOpStore %at_u %minus\n"
SUBTRACTION = "%minus = OpISub %uint %u0 %u\nOpStore %at_u %minus\n"


@pytest.mark.parametrize(("before", "is_fault"), [(SUBTRACTION, True), (NEGATION, False)])
def test_a_refusal_is_a_fault_only_if_the_input_loads(before, is_fault, problem):
    found = problem("wgpu", "minus.spvasm", before, NEGATION)
    assert found.is_fault == is_fault and "Negate" in found.text


@pytest.mark.parametrize("consumer", ["hlsl", "msl"])
def test_what_a_language_lacks_is_a_fault(consumer, problem):
    source = "#extension GL_EXT_shader_realtime_clock : require\nvoid main() {{ u[0] = {}; }}"
    found = problem(
        consumer, "a.comp", source.format("k"), source.format("clockRealtime2x32EXT().x")
    )
    assert found.is_fault
