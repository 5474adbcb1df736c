"""`whittle -O --check` writes only a result that computes the same, and bisects any other."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SHADER = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint data[]; };
uint twice(uint x) { return x * data[1]; }
void main() {
  [[unroll]] for (int i = 0; i < 2; i++) data[2] += twice(data[0]);
}
"""

# Stands in for whittle-check, and so plants a fault: it objects to a result for what it lacks.
OBJECTING_CHECKER = """#!{python}
import array, sys
words = array.array("I", open(sys.argv[2], "rb").read())
opcodes, at = set(), 5
while at < len(words):
    opcodes.add(words[at] & 0xFFFF)
    at += words[at] >> 16
inlined, unrolled = 57 not in opcodes, 246 not in opcodes  # OpFunctionCall, OpLoopMerge
print("different: planted" if {fault} else "same")
sys.exit(1 if {fault} else 0)
"""


def test_a_result_that_passes_is_written(whittle, built, compile_glsl, tmp_path):
    built("bin/whittle-check")
    module = compile_glsl(SHADER)
    checked, plain = tmp_path / "checked.spv", tmp_path / "plain.spv"
    result = whittle("-O", "--check=--rounds=4 --tolerance=0", module, "-o", checked)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    whittle("-O", module, "-o", plain)
    assert checked.read_bytes() == plain.read_bytes()


def test_a_module_that_cannot_run_is_status_2_and_is_not_written(whittle, built, compile_glsl):
    built("bin/whittle-check")
    source = "#version 450\nlayout(vertices = 1) out;\nvoid main() {}"
    module = compile_glsl(source, "shader.tesc")
    result = whittle("-O", "--check", module, "-o", module.with_name("out.spv"))
    assert result.returncode == 2
    assert "cannot be checked" in result.stderr and "TessellationControl" in result.stderr
    assert not module.with_name("out.spv").exists()


@pytest.mark.parametrize(
    ("fault", "culprit"),
    [("inlined", "inline"), ("unrolled", "unroll"), ("inlined or unrolled", "inline")],
)
def test_a_difference_is_bisected_to_a_switch_that_cures_it(
    built, compile_glsl, tmp_path, fault, culprit
):
    program = shutil.copy(built("bin/whittle"), tmp_path)
    checker = tmp_path / "whittle-check"
    checker.write_text(OBJECTING_CHECKER.format(python=sys.executable, fault=fault))
    checker.chmod(0o755)
    output = tmp_path / "out.spv"
    output.write_text("as it was")
    command = [program, "-O", "--check", compile_glsl(SHADER), "-o", output]

    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "different: planted" in result.stderr
    assert f"the first transform at fault is '{culprit}'" in result.stderr
    assert output.read_text() == "as it was"
    subprocess.run([*command, result.stderr.split()[-1]], check=True)


def test_new_defaults_are_given_to_the_input_too(whittle, compile_glsl, tmp_path):
    constant = "layout(constant_id = 1) const uint A = 1u;\nuint twice"
    module = compile_glsl(SHADER.replace("uint twice", constant).replace("x * ", "A * x * "))
    flags = ["--set-spec-const-default-value=1:5", "--freeze-spec-const", "-O", "--check"]
    result = whittle(*flags, module, "-o", tmp_path / "out.spv")
    assert result.returncode == 0, result.stderr


def test_a_difference_that_no_transform_makes_names_its_flag(whittle, compile_glsl, tmp_path):
    flags = ["--strip-debug", "--switch-descriptorset=0:1", "-O", "--check"]
    result = whittle(*flags, compile_glsl(SHADER), "-o", tmp_path / "out.spv")
    assert result.returncode == 1
    assert "first differs after --switch-descriptorset" in result.stderr


@pytest.fixture
def with_checker_on_path(built, shader):
    """Runs `-O --check` from a lone copy of whittle, with a line of Python for the checker."""

    def run(script, *arguments, **options):
        os.makedirs("tools", exist_ok=True)
        Path("tools/whittle-check").write_text(f"#!{sys.executable}\nimport os, sys\n{script}\n")
        Path("tools/whittle-check").chmod(0o755)
        command = [shutil.copy(built("bin/whittle"), "./whittle"), "-O", "--check", shader]
        options = {"env": {"PATH": "tools"}, "capture_output": True, "text": True} | options
        return subprocess.run([*command, *arguments], check=False, **options)

    return run


def test_the_checker_is_found_on_the_path(with_checker_on_path):
    alone = with_checker_on_path("pass", "-o", "out.spv", env={"PATH": "."})
    assert alone.returncode == 2
    assert "needs whittle-check" in alone.stderr
    assert with_checker_on_path("os.stat(sys.argv[2])", "-o", "out.spv").returncode == 0


def test_a_caller_that_ignores_children_does_not_hide_the_verdict(with_checker_on_path):
    def ignore_children():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    script = "print(sys.argv[2]); sys.exit(1)"
    result = with_checker_on_path(script, "-o", "out.spv", preexec_fn=ignore_children)
    assert "fails the check: output\n" in result.stderr
    assert not Path("out.spv").exists()


def test_an_interrupt_of_the_whole_group_spares_the_check_in_hand(with_checker_on_path):
    result = with_checker_on_path(
        "os.killpg(os.getppid(), 15)", "-o", "out/", start_new_session=True
    )
    assert (result.returncode, result.stderr) == (-signal.SIGTERM, "")
    assert Path("out/in.spv").exists()
