"""Random shaders compute the same before and after the optimizer, and a fault would show."""

import re
import sys
from pathlib import Path

import pytest

from harness.checker import DEBIANS_LAVAPIPE, compare_folders
from harness.random_shaders import EXACTLY, compile_shaders, find_problems, optimize
from shadergen import generate

# Its derivatives change on lavapipe 26.2.3 when a case that cannot run is deleted from the source.
MISCOMPILED_BY_LAVAPIPE = 170

# An optimizer that is right except that it takes `a ^ b` for `a | b`.
FAULTY_OPTIMIZER = f"""
import sys
from pathlib import Path
sys.path.insert(0, {str(Path(__file__).parents[2] / "bench")!r})
from harness.modules import instructions, read_words
BITWISE_OR, BITWISE_XOR = 197, 198
words = read_words(Path(sys.argv[-3]))
for at, opcode in instructions(words):
    if opcode == BITWISE_XOR:
        words[at] += BITWISE_OR - BITWISE_XOR
Path(sys.argv[-1]).write_bytes(words.tobytes())
"""


@pytest.fixture(autouse=True)
def programs(built, tool):
    built("bin/whittle-check")
    tool("glslc")


@pytest.fixture(scope="module")
def sources():
    return [generate(seed).source for seed in range(200)]


def test_a_seed_always_gives_the_same_shader():
    assert generate(5) == generate(5)
    assert generate(5).source != generate(6).source


@pytest.mark.parametrize("first_seed", [0, 100])
def test_random_shaders_compute_the_same_after_optimization(built, tmp_path, first_seed):
    seeds = set(range(first_seed, first_seed + 100)) - {MISCOMPILED_BY_LAVAPIPE}
    problems = find_problems(sorted(seeds), [built("bin/whittle"), "-O"], tmp_path)
    assert {seed: problem.text for seed, problem in problems.items() if problem.is_fault} == {}
    assert len(problems) <= 2, "too many shaders went untested"


def test_the_shader_that_one_lavapipe_miscompiles_is_the_same_on_the_other(built, tmp_path):
    before, after = tmp_path / "before", tmp_path / "after"
    shaders = compile_shaders([MISCOMPILED_BY_LAVAPIPE], before)
    assert optimize(shaders, [built("bin/whittle"), "-O"], after) == {}
    (result,) = compare_folders(before, after, *EXACTLY, driver=DEBIANS_LAVAPIPE).values()
    assert result.verdict == "same"
    assert "stopped" not in result.detail


def test_a_planted_fault_is_caught(tmp_path):
    problems = find_problems(range(10), [sys.executable, "-c", FAULTY_OPTIMIZER], tmp_path)
    assert sum(problem.text.startswith("different: ") for problem in problems.values()) >= 3


@pytest.mark.parametrize(
    "feature",
    [
        r"dFdxFine\(",
        r"\btexture\(picture, \(",
        r"texelFetch\(",
        r" discard;",
        r" demote;",
        r" terminateInvocation;",
        r"helperInvocationEXT\(",
        r"subgroupQuadSwap",
        r"subgroupBallot\(",
        r"\[i\d+\+\+\]",
        r"local_size_y_id",
        r"S0 v\d+ = setting;",
    ],
)
def test_the_tested_seeds_have(feature, sources):
    assert any(re.search(feature, source) for source in sources)
