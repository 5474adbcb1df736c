"""Runs the cases. In simplify/ and transforms/, NAME.cases is about the transform NAME."""

from pathlib import Path

import pytest
from spirv_cases import read_cases

HERE = Path(__file__).parent
TRANSFORM_CASES = {
    path.stem: path
    for folder in ("simplify", "transforms")
    for path in (HERE / folder).rglob("*.cases")
    if path.suffixes == [".cases"]
}


def cases(*paths):
    return [
        pytest.param(path.stem, case, id=f"{path.stem}/{case.name}")
        for path in sorted(paths)
        for case in read_cases(path)
    ]


@pytest.mark.parametrize(("transform", "case"), cases(*TRANSFORM_CASES.values()))
def test_transform(transform, case, whittle, tool, assert_same, tmp_path):
    module = case.build(tool, tmp_path)
    assert not (problems := case.unmet(whittle, tool, module)), "\n".join(problems)
    assert_same(case, module, tmp_path / "out.spv")
    # The others show the transform at work, so they must fail without it.
    if not case.name.startswith("keeps_"):
        assert case.unmet(whittle, tool, module, f"--disable={transform}")


@pytest.mark.parametrize(
    ("topic", "case"), cases(*HERE.glob("hazards/*"), *HERE.glob("binary/*.cases"))
)
def test_case(topic, case, whittle, tool, assert_same, tmp_path):
    module = case.build(tool, tmp_path)
    assert not (problems := case.unmet(whittle, tool, module)), "\n".join([topic, *problems])
    assert_same(case, module, tmp_path / "out.spv")


def test_each_transform_has_cases_where_it_fires_and_where_it_must_not(whittle):
    names = {line.split()[0] for line in whittle("--list-passes").stdout.splitlines()}
    between_stages = {path.stem: path for path in HERE.glob("stages/*.stages")}
    for name in names:
        path = (TRANSFORM_CASES | between_stages)[name]
        kinds = {case.name.startswith("keeps_") for case in read_cases(path)}
        assert kinds == {True, False}, path
