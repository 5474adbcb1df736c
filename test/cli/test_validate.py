"""`whittle validate`, its messages, and who validates what in the other commands."""

import json
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

STORE = 3 << 16 | 62
VALID = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %total "total"
%void = OpTypeVoid
%action = OpTypeFunction %void
%float = OpTypeFloat 32
%uint = OpTypeInt 32 0
%one = OpConstant %uint 1
%half = OpConstant %float 0.5
%main = OpFunction %void None %action
%entry = OpLabel
%total = OpFAdd %float %half %half
OpReturn
OpFunctionEnd
"""
INVALID = VALID.replace("%half %half", "%half %one")
# Only the validator sees this fault, and dead code would hide it.
UNDECLARED = VALID.replace("%main =", "%long = OpTypeInt 64 0\n%main =")
NO_SIZE = VALID.replace("OpExecutionMode %main LocalSize 1 1 1\n", "")
# The validator does not know that the entry point lacks this kernel's name.
UNCOVERED = (
    VALID.replace(
        "OpMemoryModel",
        'OpExtension "SPV_KHR_non_semantic_info"\n'
        '%set = OpExtInstImport "NonSemantic.ClspvReflection.1"\nOpMemoryModel',
    ).replace("OpName", '%name = OpString "other"\nOpName')
    + "%kernel = OpExtInst %void %set Kernel %main %name\n"
)


@pytest.fixture
def assemble(assembled):
    def make(text, name="in.spv"):
        Path(name).parent.mkdir(exist_ok=True)
        return Path(assembled("; Version: 1.0\n" + text, name))

    return make


def test_a_valid_module_passes_in_silence(ok, shader):
    done = ok("validate", "--target-env", "vulkan1.0", shader)
    assert (done.stdout, done.stderr) == ("", "")


def test_a_message_shows_the_instruction_with_its_names(assemble, refused):
    assert refused("validate", assemble(INVALID)) == (
        "whittle: error: in.spv: word 52: Operand 2 %uint_1 is a 32-bit unsigned integer, "
        "where the result's type is needed: a 32-bit float\n"
        "  %total = OpFAdd %float %8 %uint_1\n"
    )


@pytest.mark.parametrize("debug", ["-g", "-gVS"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_message_shows_the_source_line(compile_glsl, refused, debug, line_end):
    lines = [
        "#version 450",
        "layout(binding = 0) buffer B { uint n; };",
        "void main() {",
        "  n = 7;",
        "}",
    ]
    module = compile_glsl(line_end.join(lines), "fill.comp", debug)
    words = [word for (word,) in struct.iter_unpack("<I", module.read_bytes())]
    store = words.index(STORE)
    words[store + 2] = words[store + 1]
    module.write_bytes(struct.pack(f"<{len(words)}I", *words))
    assert refused("validate", module).endswith("fill.comp:4: n = 7;\n")


@pytest.mark.parametrize("command", [["validate"], ["-O", "-o", "out.spv"]])
def test_a_message_about_assembly_has_its_lines_and_names(refused, as_saved, tmp_path, command):
    head = '; OpNop %gone "\n'
    source = 'OpSourceExtension "two \\" OpNop\n%lines"\nOpName'
    text = head + INVALID.replace("%one", "%70").replace("OpName", source)
    path = tmp_path / "in.spvasm"
    path.write_bytes(as_saved(text))
    said = refused(*command, path)
    lines = path.read_bytes().splitlines()
    (line,) = (number for number, each in enumerate(lines, 1) if b"OpFAdd" in each)
    assert f"in.spvasm: line {line}: " in said
    assert "%total = OpFAdd %float %half %70" in said
    path.write_text(VALID.replace("%total = OpFAdd %float %half %half", "%total = OpUndef %absent"))
    assert "line 14: %absent is not defined" in refused(*command, path)


def test_of_many_equal_types_the_second_is_named(assemble, refused):
    again = "".join(f"%again{number} = OpTypeInt 32 0\n" for number in range(40))
    message = refused("validate", assemble(VALID.replace("%one =", again + "%one =")))
    assert "word 37: %6 is the same type" in message


def test_a_name_cannot_steer_the_terminal(assemble, refused):
    message = refused("validate", assemble(INVALID.replace('"total"', '"a\x1b[2J\nb"')))
    assert "  %a [2J b = OpFAdd" in message


def test_vulkans_rules_apply_only_when_asked_for(assemble, ok, refused):
    module = assemble(NO_SIZE)
    for command in ["validate", module], ["-O", module, "-o", "out.spv"]:
        ok(*command)
        assert "[VUID-StandaloneSpirv-None-10685]" in refused(*command, "--target-env=vulkan1.0")


def test_optimizing_validates_first(assemble, ok, refused):
    command = ["-O", assemble(UNDECLARED), "-o", "out.spv"]
    Path("out.spv").write_bytes(b"precious")
    assert "need the capability Int64" in refused(*command)
    assert Path("out.spv").read_bytes() == b"precious"
    ok("--skip-validation", *command)


def test_variants_are_validated_too(assemble, refused):
    Path("v.json").write_text("[{}]")
    assert "Int64" in refused("-O", "--variants=v.json", assemble(UNDECLARED), "-o", "out")


def test_a_pass_that_mends_needs_only_a_valid_result(assemble, ok, refused, called):
    twice = VALID.replace("%one =", "%again = OpTypeFloat 32\n%one =")
    command = ["--remove-duplicates", assemble(twice), "-o", "out.spv"]
    assert "the same type" in refused("validate", "in.spv")
    ok(*command)
    assert called("spirv-opt", *command).returncode == 1
    assemble(UNDECLARED)
    assert "neither is the result" in refused(*command)


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_standard_input(assemble, whittle, arguments):
    for text, status in (VALID, 0), (INVALID, 1):
        done = whittle("validate", *arguments, input=assemble(text).read_bytes(), text=False)
        assert done.returncode == status


def test_either_byte_order(assemble, ok):
    data = assemble(VALID).read_bytes()
    Path("in.spv").write_bytes(b"".join(data[i : i + 4][::-1] for i in range(0, len(data), 4)))
    ok("validate", "in.spv")


def test_assembly_and_lists_as_editors_save_them(assemble, ok, refused, as_saved):
    Path("good.spvasm").write_bytes(as_saved(VALID))
    Path("list").write_bytes(as_saved(f"good.spvasm\n{assemble(INVALID)}\n"))
    ok("validate", "good.spvasm")
    assert refused("validate", "@list").count("error: in.spv: ") == 1


@pytest.mark.parametrize("jobs", ["-j1", pytest.param("-j8", marks=pytest.mark.not_on("wasm"))])
def test_a_folder_is_reported_in_order(assemble, whittle, jobs):
    for number in range(12):
        assemble(INVALID if number % 3 == 0 else VALID, f"shaders/{number:02}.spv")
    Path("shaders/notes.txt").write_text("no module")
    done = whittle("validate", jobs, "shaders", "missing.spv")
    named = [line.split()[2] for line in done.stderr.splitlines() if line.startswith("whittle")]
    assert named[:-1] == [f"shaders/{number:02}.spv:" for number in (0, 3, 6, 9)]
    assert (done.returncode, "missing.spv" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "name", ["é😀.spv", pytest.param('a"\\\t.spv', marks=pytest.mark.not_on("windows-x86_64"))]
)
def test_json(assemble, whittle, name):
    modules = [assemble(VALID, name), assemble(NO_SIZE, "b.spv"), assemble(UNCOVERED, "c.spv")]
    done = whittle("validate", "--json", "--target-env=vulkan1.0", *modules)
    report = json.loads(done.stdout)
    good, bad, partial = report["modules"]
    assert (done.returncode, done.stderr) == (1, "")
    assert report["totals"] == {"valid": 2, "failed": 1}
    assert good == {"input": name, "valid": True}
    assert bad["violation"]["vuid"] == "VUID-StandaloneSpirv-None-10685"
    assert bad["violation"]["instruction"] == 'OpEntryPoint GLCompute %1 "main"'
    assert partial["uncovered"] == "the instruction set NonSemantic.ClspvReflection.1"


@pytest.mark.only_on("native")
def test_beyond_our_coverage_the_khronos_names_get_khronos_verdict(assemble, ok, called):
    module = assemble(UNCOVERED)
    assert "knows only some of the rules for the instruction set" in ok("validate", module).stderr
    ok("-O", module, "-o", "out.spv")
    for done in called("spirv-val", module), called("spirv-opt", "-O", module, "-o", "out.spv"):
        assert done.returncode == 1
        assert "entry-point" in done.stderr


def test_under_the_name_spirv_val_it_needs_no_other_program(assemble, built):
    program = shutil.copy(built("bin/whittle"), "./spirv-val")
    for text, status in (VALID, 0), (INVALID, 1):
        done = subprocess.run([program, assemble(text)], env={"PATH": "."}, check=False)
        assert done.returncode == status


def test_the_limit_on_a_switch(assemble, ok, refused):
    # spirv-val 2026.4 applies this option to global variables, so it cannot be the oracle.
    switch = (
        "OpSelectionMerge %end None\nOpSwitch %one %end 1 %end 2 %end\n%end = OpLabel\nOpReturn"
    )
    module = assemble(VALID.replace("OpReturn", switch))
    ok("validate", "--max-switch-branches", "2", module)
    message = refused("validate", "--max-switch-branches", "1", module)
    assert "of 1; see --max-switch-branches\n  OpSwitch %uint_1 %10 1 %10 2 %10" in message


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--scalar-blok-layout"], "did you mean '--scalar-block-layout'"),
        (["--target-env", "vulkan9"], "unknown target environment"),
        (["--max-struct-depth", "deep"], "takes a number"),
        (["--image-descriptor-layout", "32"], "SIZE:ALIGNMENT"),
        (["--image-descriptor-layout", "32:24"], "power of two"),
        (["-j"], "-j needs a value"),
    ],
)
def test_a_bad_option(shader, refused, flags, message):
    assert message in refused("validate", shader, *flags)


def test_it_has_every_option_of_spirv_val(ok, tool):
    usage = subprocess.run(
        [tool("spirv-val"), "--help"], capture_output=True, text=True, check=False
    )
    theirs = {line.split()[0] for line in usage.stdout.splitlines() if line.startswith("  --")}
    assert len(theirs) > 20
    assert theirs <= {row.partition("=")[0] for row in ok("validate", "--help").stdout.split()}
