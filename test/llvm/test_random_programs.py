"""Random C programs print the same with and without the plug-in."""

import pytest

import llvm_csmith
import llvm_random


@pytest.mark.usefixtures("plugin")
def test_random_programs_print_the_same(tool):
    tool("csmith")
    outcomes = [llvm_csmith.compare(seed) for seed in range(1, 13)]
    assert [outcome.fault for outcome in outcomes if outcome and outcome.fault] == []
    assert sum(outcome.changes for outcome in outcomes if outcome) > 0


def test_random_programs_on_structs_print_the_same(tool, plugin, tmp_path):
    tool("ld.lld-22")
    outside = llvm_random.compile_outside(tmp_path)
    seeds = range(len(llvm_random.ROUTES))
    outcomes = [llvm_random.compare(seed, plugin, outside) for seed in seeds]
    assert [outcome.fault for outcome in outcomes if outcome.fault] == []
    assert sum(outcome.changes for outcome in outcomes) > 0
