"""Random C programs print the same with and without the plug-in."""

import pytest

import llvm_csmith


@pytest.mark.usefixtures("plugin")
def test_random_programs_print_the_same(tool):
    tool("csmith")
    outcomes = [llvm_csmith.compare(seed) for seed in range(1, 13)]
    assert [outcome.fault for outcome in outcomes if outcome and outcome.fault] == []
    assert sum(outcome.changes for outcome in outcomes if outcome) > 0
