"""Every reducible kernel becomes regions, and any kernel computes what it did."""

import re

import pytest
from random_graphs import random_kernel
from shape_interpreter import ShapeInterpreter
from spirv_cases import Case, run

from harness.modules import code_size

LOOP_FLAGS = [
    "--ssa-rewrite",
    "--loop-invariant-code-motion",
    "--loop-unswitch",
    "--loop-peeling",
    "--loop-unroll-partial=2",
    "--loop-fission=4",
    "--loop-fusion=20",
    "--code-sink",
    "--merge-return",
]


def disassemble(tool, module):
    return run(tool("spirv-dis"), "--raw-id", "--no-header", "--no-indent", module)


def results(text):
    interpreter = ShapeInterpreter(text)
    return [interpreter.run_kernel(index) for index in range(32)]


def build(seed, tool, folder, **options):
    text = "; ENV: spv1.3\n" + random_kernel(seed, **options)
    module = Case("paths.spvasm", text).build(tool, folder)
    # With phis in place of variables, values cross the blocks that reading rearranges.
    if seed % 2:
        run(tool("spirv-opt"), "--ssa-rewrite", module, "-o", module)
    return module


def transform(whittle, tool, module, *flags):
    """The IR after each stage, and the valid output's assembly."""
    output = module.with_name("out.spv")
    done = whittle(*flags, "--verify-each", "--print-all", module, "-o", output)
    assert done.returncode == 0, done.stderr[-500:]
    run(tool("spirv-val"), output)
    return done.stdout + done.stderr, disassemble(tool, output)


@pytest.mark.parametrize("seed", range(24))
def test_reducible_graphs_become_regions(seed, whittle, tool, tmp_path):
    module = build(seed, tool, tmp_path)
    before = disassemble(tool, module)
    expected = results(before)
    for flags in (["-O"], LOOP_FLAGS):
        stages, after = transform(whittle, tool, module, *flags)
        assert results(after) == expected
        assert " Label" not in stages
        assert not re.search(r"OpSelectionMerge|OpLoopMerge .* None", after)

    _, copied = transform(whittle, tool, module, "--strip-debug")
    assert results(copied) == expected
    assert copied.count("OpVariable") == before.count("OpVariable")
    # A hint may need a merge block of its own, and so may cases that share a way to a phi.
    allowance = 2 * (copied.count("OpLoopMerge") + copied.count("OpSwitch") * (seed % 2))
    assert code_size(tmp_path / "out.spv") <= code_size(module) + allowance


@pytest.mark.parametrize("seed", range(8))
def test_any_graph_keeps_its_meaning(seed, whittle, tool, tmp_path):
    module = build(seed, tool, tmp_path, is_reducible=False)
    _, after = transform(whittle, tool, module, "-O")
    assert results(after) == results(disassemble(tool, module))
