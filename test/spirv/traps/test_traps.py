"""Ten ways to get SPIR-V wrong, a file each.

A case states what no optimization may change, so it must hold for its input and after each recipe.
Its FLAGS come before the recipe, and every recipe's result must compute what the input does.
"""

import re
from pathlib import Path

import pytest
from spirv_cases import Case, read_cases

from harness.pass_lists import PASS_LISTS

_SINGLE_PASSES = """--merge-return --inline-entry-points-exhaustive --eliminate-dead-functions
    --convert-local-access-chains --eliminate-local-single-block --ssa-rewrite
    --loop-invariant-code-motion --code-sink --loop-fusion=100 --loop-fission=1
    --local-redundancy-elimination --strength-reduction --eliminate-dead-inserts --vector-dce
    --reduce-load-size --remove-duplicates --fold-spec-const-op-composite --eliminate-dead-const
    --eliminate-dead-variables --eliminate-dead-members --trim-capabilities"""
RECIPES = {
    "none": [],
    "speed": ["-O"],
    "size": ["-Os"],
    "list": PASS_LISTS["slang-high"],
    "others": _SINGLE_PASSES.split(),
}
CASES = [
    pytest.param(case, id=f"{path.stem}/{case.name}")
    for path in sorted(Path(__file__).parent.glob("*.cases"))
    for case in read_cases(path)
]


@pytest.mark.parametrize("case", CASES)
def test_trap(case, whittle, tool, assert_same, tmp_path):
    module = case.build(tool, tmp_path)
    own_flags = case.field("FLAGS", "")
    expectations = re.sub(r"(?m)^(//|;) FLAGS: .*$", "", case.text)
    for name, recipe in RECIPES.items():
        variant = Case(case.name, f"// FLAGS: {own_flags} {' '.join(recipe)}\n{expectations}")
        assert not (problems := variant.unmet(whittle, tool, module)), "\n".join([name, *problems])
        (tmp_path / "out.spv").rename(tmp_path / f"{name}.spv")
    assert_same(case, module, *(tmp_path / f"{name}.spv" for name in RECIPES))
