"""File tests: each `.sil` file below this folder that has a line `// OPT: flags`.

The file goes through `whittle sil opt --verify-each flags`. The result must match the file's
FileCheck lines, and the toolchain's verifier must accept it.
"""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
FLAGS = re.compile(r"^// OPT:(.*)$", re.MULTILINE)
FILES = [path for path in sorted(HERE.rglob("*.sil")) if FLAGS.search(path.read_text())]


@pytest.fixture(params=FILES, ids=lambda path: str(path.relative_to(HERE)))
def case(request):
    return request.param


@pytest.fixture
def optimized(case, sil, tmp_path):
    output = tmp_path / "optimized.sil"
    flags = FLAGS.search(case.read_text())[1].split()
    result = sil("opt", "--verify-each", *flags, case, "-o", output)
    assert result.returncode == 0, result.stderr
    return output


def test_result_matches_the_checks(case, optimized, tool):
    code = re.sub(r"^\s*//.*\n", "", optimized.read_text(), flags=re.MULTILINE)
    command = [tool("FileCheck-22"), case]
    result = subprocess.run(command, input=code, check=False, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_swift_accepts_the_result(optimized, swift_verifier):
    result = swift_verifier(optimized)
    assert result.returncode == 0, result.stderr[:4000]
