"""Runs each file's `PASSES:` and matches the output against its CHECK lines."""

import re
from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parent / "files").iterdir())


@pytest.mark.parametrize("file", FILES, ids=lambda path: path.stem)
def test_file(file, llvm, opt):
    passes = re.search(r"PASSES: (\S+)", file.read_text())[1]
    result = opt(passes, "-verify-analysis-invalidation", file)
    llvm("FileCheck", file, input=result.stderr if passes.startswith("print") else result.stdout)
