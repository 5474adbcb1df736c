"""--if-changed leaves a file alone that has the right bytes."""

import os
from pathlib import Path

import pytest
from listings import files_in

LONG_AGO = 1_000_000_000


def touched_by(run, *paths):
    for path in paths:
        os.utime(path, (LONG_AGO, LONG_AGO))
    run()
    return [path for path in paths if os.stat(path).st_mtime != LONG_AGO]


@pytest.mark.parametrize("output", ["out.spv", "out.spvasm"])
def test_only_a_change_is_written(ok, shader, output):
    def run(*flags):
        return lambda: ok(*flags, "--manifest=all.json", shader, "-o", output)

    files = [output, "all.json"]
    run("-O", "--if-changed")()
    assert touched_by(run("-O", "--if-changed"), *files) == []
    assert touched_by(run("-O"), *files) == files
    assert touched_by(run("-O", "--strip-debug", "--if-changed"), *files) == files


@pytest.mark.parametrize(
    "spoil", [lambda old: old[:-1] + b"!", lambda old: old + b"\0", lambda old: old[:-4]]
)
def test_a_batch_mends_just_the_output_that_differs(ok, shader, spoil):
    def run():
        ok("--if-changed", "--variants=v.json", shader, "-o", "out")

    Path("v.json").write_text('{"COUNT": [1, 2]}')
    run()
    first, second = (Path("out", name) for name in files_in("out"))
    wanted = second.read_bytes()
    second.write_bytes(spoil(wanted))
    assert touched_by(run, first, second) == [second]
    assert second.read_bytes() == wanted


def test_a_read_only_output_is_no_fault_if_it_is_right(ok, refused, shader):
    ok("-O", shader, "-o", "out.spv")
    Path("out.spv").chmod(0o444)
    ok("-O", "--if-changed", shader, "-o", "out.spv")
    assert "read-only" in refused("--strip-debug", "--if-changed", shader, "-o", "out.spv")


def test_standard_output_always_gets_the_module(output_of, shader):
    Path("-").write_bytes(wanted := output_of("-O", shader))
    assert output_of("-O", "--if-changed", shader) == wanted
