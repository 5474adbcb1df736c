"""Optimizes whole programs and runs them. The leading comments of each hold:

  EXIT: n      the status that it must exit with
  LINK: FILE   optional: linked in first, after the program was optimized alone

In a program named fold_*, every call of should_be_gone must also be removed.
"""

import re
from pathlib import Path

import pytest

PROGRAMS = sorted(
    path for path in (Path(__file__).parent / "programs").iterdir() if ".other." not in path.name
)
CLEANUP = "function(instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce"
DOOMED_CALL = "call void @should_be_gone"


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program(program, llvm, opt, tmp_path):
    text = program.read_text()
    code = text
    if program.suffix == ".c":
        flags = ["-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-S", "-o", "-"]
        code = llvm("clang", *flags, program).stdout
    optimized = opt(f"function(sroa),whittle-values,{CLEANUP}", input=code).stdout
    if program.name.startswith("fold_"):
        assert DOOMED_CALL in opt(f"function(sroa),{CLEANUP}", input=code).stdout
        assert DOOMED_CALL not in optimized

    others = [program.with_name(name) for name in re.findall(r"LINK: (\S+)", text)]
    llvm("llvm-link", *others, "-", "-o", tmp_path / "whole.bc", input=optimized)
    llvm("lli", tmp_path / "whole.bc", status=int(re.search(r"EXIT: (\d+)", text)[1]))
