"""Whole programs go through the round trip."""

from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.swift"))
each_program = pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)


def flags_of(source):
    return ["-parse-as-library"] if "@main" in source.read_text() else []


@each_program
def test_prints_the_same_as_through_swiftc(source, prints_the_same):
    prints_the_same(source, flags=flags_of(source))


@each_program
def test_text_survives_and_swift_accepts_the_optimized_file(
    source, sil, swift_verifier, tool, tmp_path
):
    tool("swiftc")
    emitted, optimized = tmp_path / "emitted.sil", tmp_path / "optimized.sil"
    flags = [f"--swiftc-flag={flag}" for flag in flags_of(source)]
    assert sil("emit", *flags, source, "-o", emitted).returncode == 0
    assert sil("opt", emitted).stdout == emitted.read_text()

    result = sil("opt", "-O", "--verify-each", emitted, "-o", optimized)
    assert (result.returncode, result.stderr) == (0, "")
    assert optimized.read_text() != emitted.read_text()
    assert sil("verify", optimized).returncode == 0
    result = swift_verifier(optimized)
    assert result.returncode == 0, result.stderr[:4000]
