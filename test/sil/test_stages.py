"""Swift programs through single passes, at the stage where each applies, and back into swiftc."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "stages"


def output_of(*command):
    result = subprocess.run(command, check=False, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr[:4000]
    return result.stdout


@pytest.fixture(scope="module")
def prepared(sil, tool, tmp_path_factory):
    """prepared(program, stage) is the program's SIL file and what the program prints."""
    folder = tmp_path_factory.mktemp("stages")

    @cache
    def expected_output(program):
        source = PROGRAMS / f"{program}.swift"
        output_of(tool("swiftc"), "-module-name", "main", source, "-o", folder / program)
        return output_of(folder / program)

    @cache
    def prepare(program, stage):
        expected = expected_output(program)
        path = folder / f"{program}.{stage}.sil"
        flags = ["--raw"] if stage == "raw" else []
        result = sil("emit", *flags, PROGRAMS / f"{program}.swift", "-o", path)
        assert result.returncode == 0, result.stderr
        return path, expected

    return prepare


@pytest.mark.parametrize(
    ("program", "stage", "flags", "fewer"),
    [
        ("closures", "raw", "--boxes-to-stack", "alloc_box"),
        ("closures", "raw", "--closure-lifetimes", "convert_escape_to_noescape"),
        ("closures", "raw", "-O", "copy_addr"),
        ("async_let", "raw", "--closure-lifetimes", "convert_escape_to_noescape"),
        ("async_let", "raw", "-O", "convert_escape_to_noescape"),
        ("closures", "canonical", "--lower-ownership", r"\[ossa\]"),
        ("resources", "raw", "--check-noncopyable -O", "mark_unresolved_non_copyable_value"),
        ("resources", "canonical", "-O --lower-ownership", r"\[ossa\]"),
        ("addresses", "canonical", "--forward-copies", "copy_addr"),
        ("addresses", "canonical", "--hoist-destroys", "destroy_addr"),
        ("addresses", "canonical", "--outline-objects", r"apply %\d+<StaticString>"),
        ("addresses", "canonical", "-O", r"shared_WZ : .*\{\n(?![^}]*global_value)"),
        ("addresses", "canonical", "--lower-ownership --inline-into-lowered", r"= apply %\d+\(\)"),
    ],
)
def test_pass_fires_and_the_program_prints_the_same(
    program, stage, flags, fewer, prepared, sil, swift_verifier, tool, tmp_path
):
    emitted, expected = prepared(program, stage)
    optimized = tmp_path / "optimized.sil"
    result = sil("opt", "--verify-each", *flags.split(), emitted, "-o", optimized)
    assert result.returncode == 0, result.stderr
    before, after = (len(re.findall(fewer, path.read_text())) for path in (emitted, optimized))
    assert after < before

    verdict = swift_verifier(optimized)
    assert verdict.returncode == 0, verdict.stderr[:4000]
    swiftc = [tool("swiftc"), "-module-name", "main"]
    output_of(*swiftc, optimized, "-o", tmp_path / "program")
    assert output_of(tmp_path / "program") == expected
