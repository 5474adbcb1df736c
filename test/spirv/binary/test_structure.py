"""Every valid shader becomes regions, and computes what it did."""

import pytest
from random_control_flow import random_control_flow
from spirv_cases import Case, run
from word_interpreter import Interpreter


def results(tool, module):
    interpreter = Interpreter(run(tool("spirv-dis"), "--raw-id", "--no-header", module))
    return [interpreter.result(invocation) for invocation in range(64)]


@pytest.mark.parametrize("seed", range(24))
def test_joins_and_early_exits_become_regions(seed, whittle, tool, tmp_path):
    module = Case("paths.spvasm", random_control_flow(seed)).build(tool, tmp_path)
    expected = results(tool, module)
    # With phis in place of variables, values cross the blocks that reading rearranges.
    if seed % 2:
        run(tool("spirv-opt"), "--ssa-rewrite", module, "-o", module)
    output = tmp_path / "out.spv"
    for flag in ("--strip-debug", "-O"):
        done = whittle(flag, "--verify-each", "--print-all", module, "-o", output)
        assert done.returncode == 0, done.stderr[-500:]
        run(tool("spirv-val"), "--target-env", "vulkan1.1", output)
        assert results(tool, output) == expected
    listing = done.stdout + done.stderr
    assert " If " in listing
    assert " Label" not in listing
