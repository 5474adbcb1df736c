"""Programs whose second owners are removed: loops become linear, and nothing else changes."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent / "owners"


def test_loops_allocate_linearly(sil, tool, tmp_path):
    tool("swiftc")
    counter, program = tmp_path / "count_malloc.so", tmp_path / "linear"
    subprocess.run(
        [tool("cc"), "-shared", "-fPIC", HERE / "count_malloc.c", "-o", counter], check=True
    )
    result = sil("build", "-O", "--verify-each", HERE / "linear.swift", "-o", program)
    assert result.returncode == 0, result.stderr
    environment = os.environ | {"LD_PRELOAD": str(counter)}
    printed = subprocess.run(
        [program], env=environment, check=True, capture_output=True, text=True, timeout=60
    )
    assert printed.stdout == (HERE / "linear.txt").read_text()


def test_nothing_sees_an_emptied_owner(prints_the_same):
    prints_the_same(HERE / "hazards.swift")
