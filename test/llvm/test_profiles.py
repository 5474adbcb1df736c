"""Builds a program with counters, runs it, and builds it again with the profile."""

import subprocess

import pytest

PROGRAM = """
volatile int in;
__attribute__((noinline)) static int rare(int a, int b) { return a * b * in; }
__attribute__((noinline)) static int rarer(int a, int b) { return a - b - in; }
static int frequent(int a, int b) { return a ^ b; }
static int (*const table[])(int, int) = {rare, rarer, frequent};
static int odd(int a, int b) { return a | b; }
static int (*const pair[])(int, int) = {frequent, odd};

int main(void) {
  int sum = 0;
  for (int i = 0; i < 10000; ++i) {
    sum += table[i + in < 2 ? i : 2](sum, i);
    sum = pair[(i + in) & 1](sum, i) & 255;
  }
  return sum == in - 1;
}
"""


@pytest.fixture
def remarks_with_profile(llvm, plugin, tmp_path):
    def build(generate, use):
        (tmp_path / "a.c").write_text(PROGRAM)
        flags = ["-O2", f"-fpass-plugin={plugin}", "-mllvm", "-enable-value-profiling", "a.c"]
        llvm("clang", *flags, generate, cwd=tmp_path)
        subprocess.run(["./a.out"], cwd=tmp_path, env={"LLVM_PROFILE_FILE": "raw"}, check=True)
        llvm("llvm-profdata", "merge", "raw", "-o", "profile", cwd=tmp_path)
        # A function that no longer matches its counters gets a warning.
        flags += [f"{use}=profile", "-Werror", "-Rpass=whittle-values"]
        remarks = llvm("clang", *flags, cwd=tmp_path).stderr
        subprocess.run(["./a.out"], cwd=tmp_path, check=True)
        return remarks

    return build


def test_clangs_counters_choose_among_local_targets(remarks_with_profile):
    remarks = remarks_with_profile("-fprofile-instr-generate", "-fprofile-instr-use")
    assert "can only go to frequent or rare or rarer; it stays for all but the first 1" in remarks


def test_llvms_counters_match_a_function_that_has_a_chain(remarks_with_profile):
    remarks = remarks_with_profile("-fprofile-generate", "-fprofile-use")
    assert "can only go to frequent or odd" in remarks
