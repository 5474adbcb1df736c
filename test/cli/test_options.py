"""The options that are not passes."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.modules import code_size

POSIX = pytest.mark.not_on("windows-x86_64")

# The vector lies across a 16-byte boundary, which only scalar layout allows.
SCALAR_LAYOUT = """#version 450
#extension GL_EXT_scalar_block_layout : require
layout(scalar, binding = 0) buffer Data { float a; vec4 b; };
void main() { b = vec4(a); }
"""

STUBBORN = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { int count; int values[]; };
void main() {
  int table[8];
  [[unroll]] for (int i = 0; i < count; ++i) table[i] = values[i];
  count = table[values[0]];
}
"""

TIGHT = """; Version: 1.0
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%main = OpFunction %void None %fn
%entry = OpLabel
OpReturn
OpFunctionEnd
"""


def test_help_fits_a_screen_and_leads_with_examples(ok):
    lines = ok("--help").stdout.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert lines[2].strip().startswith("whittle -O")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--strip-debgu", "--strip-debug"),
        ("--preserve-binding", "--preserve-bindings"),
        ("--targetenv=vulkan1.2", "--target-env"),
        ("--remark", "--remarks"),
        ("--disable=unrol", "unroll"),
        ("--remarks=inline,unrol", "unroll"),
    ],
)
def test_a_mistyped_flag_suggests_the_right_one(refused, typed, meant):
    assert f"did you mean '{meant}'" in refused(typed, "in.spv", "-o", "out.spv")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--zzzzzzzzzz"], "unknown flag '--zzzzzzzzzz'\n"),
        (["--validate=no"], "takes no value"),
        (["--max-id-bound=1000"], "from 4194303"),
        (["-j0"], "-j takes a number"),
        (["--stats=xml"], "--stats=json"),
        (["--target-env=vulkan9"], "choose from"),
        (["-o", "other.spv"], "twice"),
        (["--report"], "needs a value"),
        (["--report", "out.spv"], "name of a web page"),
        (["--", "-O"], "and '-O' are both inputs"),
    ],
)
def test_a_bad_option_is_refused_and_the_output_stays(refused, shader, flags, message):
    Path("out.spv").write_text("old")
    assert message in refused(shader, "-o", "out.spv", *flags)
    assert Path("out.spv").read_text() == "old"


def test_no_input_means_standard_input(ok, output_of, shader):
    piped = ok("-O", "-o", "-", input=shader.read_bytes(), text=False)
    assert piped.stdout == output_of("-O", shader)


def test_a_flag_file_acts_in_its_place(output_of, shader, as_saved):
    Path("my flägs.cfg").write_bytes(as_saved("# size\n-O  --preserve-bindings # why\n-Os\n"))
    wanted = output_of("--strip-debug", "-O", "--preserve-bindings", "-Os", shader)
    assert output_of("--strip-debug", "-Oconfig=my flägs.cfg", shader) == wanted
    assert wanted != output_of("--strip-debug", "-O", "-Os", shader)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"-Oconfig=flags", "inside a flag file"),
        (b"--nonsense", "flags: unknown flag"),
        (b'--disable="fold', "quote"),
        ("-O".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_flag_file_is_refused(refused, shader, contents, message):
    Path("flags").write_bytes(contents)
    assert message in refused("-Oconfig=flags", shader, "-o", "out.spv")


def test_the_time_report_has_a_row_for_each_pass(ok, shader):
    report = ok("-O", "--strip-debug", "--time-report", shader, "-o", "out.spv").stderr
    rows = re.findall(r"^(\S+) +\d+\.\d+", report, re.MULTILINE)
    assert rows == ["validate", "read", "-O", "--strip-debug", "write"]


def test_both_validators_honour_layout_flags(ok, refused, compile_glsl):
    module = compile_glsl(SCALAR_LAYOUT)
    command = ["-O", "--target-env=vulkan1.1", module, "-o", module.with_name("out.spv")]
    assert "must not straddle" in refused(*command)
    ok("--skip-validation", *command)
    ok("--scalar-block-layout", *command)
    assert "not valid: Structure" in refused("--validate", *command)
    assert "not valid: " in refused("--validate", "--relax-block-layout", *command)
    ok("--validate-after-all", "--scalar-block-layout", *command)
    ok("--validate", "--skip-block-layout", *command)
    assert "not valid after -O" in refused("--validate-after-all", "--skip-validation", *command)


def test_validating_after_each_pass_leaves_the_result_alone(output_of, shader):
    flags = ["--ssa-rewrite", "-O", "--strip-debug", shader]
    assert output_of("--validate-after-all", *flags) == output_of(*flags)


def test_named_spirv_opt_it_validates_unless_told_not_to(built, compile_glsl, tmp_path):
    (tmp_path / "spirv-opt").symlink_to(built("bin/whittle"))
    module = compile_glsl(SCALAR_LAYOUT)
    command = [tmp_path / "spirv-opt", "--target-env=vulkan1.1", "-O", module, "-o", module]
    assert b"must not straddle" in subprocess.run(command, capture_output=True, check=False).stderr
    subprocess.run([*command, "--skip-validation"], check=True)


def test_a_copy_named_spirv_opt_needs_khronos_only_beyond_our_coverage(built, shader):
    command = [shutil.copy(built("bin/whittle"), "./spirv-opt"), "-O", shader, "-o", "out.spv"]
    subprocess.run(command, env={"PATH": "."}, check=True)
    command.append("--target-env=opengl4.5")
    alone = subprocess.run(command, env={"PATH": "."}, capture_output=True, check=False)
    assert b"needs whittle-khronos" in alone.stderr
    subprocess.run(command, env={"PATH": str(built("bin"))}, check=True)


def test_relax_struct_store_lets_such_a_store_in(ok, refused, shader):
    declarations = (
        "%int = OpTypeInt 32 1\n%a = OpTypeStruct %int\n%b = OpTypeStruct %int\n"
        "%pointer = OpTypePointer Function %a\n%zero = OpConstantNull %b\n%main ="
    )
    code = "%v = OpVariable %pointer Function\nOpStore %v %zero\nOpReturn"
    Path("a.spvasm").write_text(TIGHT.replace("%main =", declarations).replace("OpReturn", code))
    assert "OpStore" in refused("a.spvasm", "-o", "out.spv")
    ok("--relax-struct-store", "--validate", "a.spvasm", "-o", "out.spv")


def test_optimizing_for_size_never_adds_bytes(ok, shader):
    # Reading makes a decoration of this group for each member, which takes more words.
    members = " ".join(f"%s {index}" for index in range(8))
    group = (
        "OpDecorate %g RelaxedPrecision\n%g = OpDecorationGroup\n"
        f"OpGroupMemberDecorate %g {members}"
        f"\n%int = OpTypeInt 32 1\n%s = OpTypeStruct{' %int' * 8}\n"
        "%pointer = OpTypePointer Output %s\n%out = OpVariable %pointer Output\n%void ="
    )
    text = TIGHT.replace("%void =", group).replace('"main"', '"main" %out')
    Path("a.spvasm").write_text(text)
    sizes = {}
    for level in "-O", "-Os":
        flags = [level, "--preserve-interface", "--stats=json"]
        sizes[level] = json.loads(ok(*flags, "a.spvasm", "-o", "out.spv").stdout)["totals"]
    assert sizes["-O"]["bytes_out"] > sizes["-O"]["bytes_in"]
    assert Path("out.spv").stat().st_size <= sizes["-Os"]["bytes_in"]


def test_assembly_goes_out_and_comes_back(ok, output_of, shader, as_saved):
    ok("-O", "--strip-debug", shader, "-o", "a.spvasm")
    Path("é b.SPVASM").write_bytes(as_saved(Path("a.spvasm").read_text()))
    binary, again = output_of("-O", "--strip-debug", shader), output_of("é b.SPVASM")
    generator_end = 12
    assert again[:8] == binary[:8]
    assert again[generator_end:] == binary[generator_end:]


def test_an_assembly_error_names_its_line(refused, shader):
    Path("a.spvasm").write_text(TIGHT.replace("OpReturn", "OpRetrun"))
    assert "a.spvasm: line 10" in refused("a.spvasm", "-o", "out.spv")


def test_remarks_give_source_lines(ok, shader):
    remarks = ok("-O", "--remarks", shader, "-o", "out.spv").stderr
    assert re.search(r"^blur.comp:10: done: .*twice.* \[inline\]$", remarks, re.MULTILINE)
    assert "spare" in remarks
    without = ok("-O", "--remarks", "--disable=inline", shader, "-o", "out.spv").stderr
    assert "[inline]" not in without


def test_remarks_say_why_work_was_skipped(ok, compile_glsl):
    module = compile_glsl(STUBBORN, "a.comp", "-g")
    remarks = ok("-O", "--remarks", module, "-o", module).stderr
    assert re.search(r"a.comp:6: skipped: did not unroll .* trip count .*\[unroll\]", remarks)
    assert re.search(r"a.comp:6: skipped: left variable 'table' in memory: it is indexed", remarks)


def test_statistics_count_bytes_and_instructions(ok, shader):
    stats = json.loads(ok("-O", "--stats=json", "--remarks", "in.spv", "-o", "out.spv").stdout)
    (module,) = stats["modules"]
    for side, path in ("in", shader), ("out", Path("out.spv")):
        assert module[f"bytes_{side}"] == path.stat().st_size
        assert module[f"instructions_{side}"] == code_size(path)
    assert "inline" in [remark["transform"] for remark in module["remarks"]]
    assert stats["totals"]["succeeded"] == 1


@pytest.mark.parametrize(
    "name", ["-", *(pytest.param(name, marks=POSIX) for name in ("/dev/stdout", "/dev/fd/1"))]
)
def test_statistics_keep_out_of_a_module_on_standard_output(ok, output_of, shader, name):
    result = ok("-O", "--stats=json", shader, "-o", name, text=False)
    assert result.stdout == output_of("-O", shader)
    assert json.loads(result.stderr)["totals"]["bytes_out"] == len(result.stdout)


def test_the_program_has_no_constructor_of_its_own_and_no_streams(built, tool):
    symbols = subprocess.check_output([tool("nm"), "--demangle", built("bin/whittle")], text=True)
    assert not re.search(r"_GLOBAL__sub_I_.*(whittle|\.cpp)", symbols)
    assert "std::ios_base::Init::Init" not in symbols


# Unrolled, it has many times the instructions that its few words make room for.
GROWING = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float values[]; };
float twice(float x) { return x + x; }
void main() {
  [[unroll]] for (int i = 0; i < 500; ++i) values[i] = twice(values[i + 1]);
}
"""


def test_a_module_that_outgrows_its_room_is_reported_once(ok, output_of, listing, compile_glsl):
    module = compile_glsl(GROWING)
    done = ok("-O", "--remarks", "--print-all", "--time-report", module, "-o", "out.spv")
    assert "out of room" in done.stderr
    assert done.stderr.count("inlined function 'twice'") == 1
    assert len(re.findall(r"after inline\b", done.stderr)) == 1
    assert listing("out.spv").count("OpFAdd") == 500
    assert Path("out.spv").read_bytes() == output_of("-O", module)
    Path("v.json").write_text("[{}]")
    ok("-O", "--variants=v.json", module, "-o", "out")
    assert [path.read_bytes() for path in Path("out").iterdir()] == [Path("out.spv").read_bytes()]
