"""Random shaders compute the same before and after the optimizer, and a fault would show."""

import re
import sys
from pathlib import Path

import pytest

from harness.random_shaders import find_problems
from shadergen import generate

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
    seeds = range(first_seed, first_seed + 100)
    problems = find_problems(seeds, [built("bin/whittle"), "-O"], tmp_path)
    assert {seed: problem.text for seed, problem in problems.items() if problem.is_fault} == {}
    assert len(problems) <= 2, "too many shaders went untested"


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
