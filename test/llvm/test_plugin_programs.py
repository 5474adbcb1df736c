"""Optimizes whole programs and runs them. The leading comments of each hold:

  EXIT: n      the status that it must exit with
  LINK: FILE   optional: linked in first, after the program was optimized alone

In a program named fold_*, every call of should_be_gone must also be removed.
"""

import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = sorted(
    path for path in (Path(__file__).parent / "programs").iterdir() if ".other." not in path.name
)
WHOLE_HAZARDS = [
    path for path in PROGRAMS if path.match("hazard_*.c") and "LINK:" not in path.read_text()
]
CLEANUP = "function(instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce"
DOOMED_CALL = "call void @should_be_gone"


def exit_status(program):
    return int(re.search(r"EXIT: (\d+)", program.read_text())[1])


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
    llvm("lli", tmp_path / "whole.bc", status=exit_status(program))


@pytest.mark.parametrize("program", WHOLE_HAZARDS, ids=lambda path: path.stem)
def test_hazard_after_llvm_has_simplified_it(program, link, tmp_path):
    link(program)
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == exit_status(program)
