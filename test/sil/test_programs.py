"""Whole programs go through the round trip."""

from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.swift"))


def flags_of(source):
    return ["-parse-as-library"] if "@main" in source.read_text() else []


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_prints_the_same_as_through_swiftc(source, prints_the_same):
    prints_the_same(source, flags=flags_of(source))
