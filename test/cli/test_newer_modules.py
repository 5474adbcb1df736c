"""A module that is newer than whittle comes out unchanged, and a damaged one is refused."""

import ctypes as c
import json
import re
import struct
import subprocess
from itertools import takewhile
from pathlib import Path

import pytest

from devtool.paths import ROOT
from gen.tables import table_rows

EXTENSION = "SPV_EXT_not_yet_written"
# In assembly, "!N" is the bare word N.
MODULE = """
OpCapability Shader
{capabilities}
{extensions}
%glsl = OpExtInstImport "GLSL.std.450"
{imports}
OpMemoryModel Logical {memory_model}
OpEntryPoint {stage} %main "main"
OpExecutionMode %main LocalSize 1 1 1
{modes}
{sources}
OpDecorate %count SpecId 3
{decorations}
%void = OpTypeVoid
%action = OpTypeFunction %void
%float = OpTypeFloat 32
%uint = OpTypeInt 32 0
%pointer = OpTypePointer Private %float
%one = OpConstant %float 1
%count = OpSpecConstant %uint 2
%cell = OpVariable %pointer Private
{globals}
%main = OpFunction %void None %action
%entry = OpLabel
%unused = OpFAdd %float %one %one
{code}
%call = OpFunctionCall %void %helper
OpReturn
OpFunctionEnd
%helper = OpFunction %void {control} %action
%start = OpLabel
OpReturn
OpFunctionEnd
"""
USUAL = dict.fromkeys(re.findall(r"{(\w+)}", MODULE), "") | {
    "memory_model": "GLSL450",
    "stage": "GLCompute",
    "control": "None",
}
NEW_OPCODE = {"code": f"!{4 << 16 | 9999} %float %new %one\nOpStore %cell %new"}
UNKNOWN = {
    "opcode 9999": NEW_OPCODE,
    "opcode 1024": {"code": f"!{2 << 16 | 1024} %new"},
    "opcode 9998": {"globals": "%new = OpSpecConstantOp %uint !9998 %count"},
    "Capability 9999": {"capabilities": "OpCapability !9999"},
    "Capability 16": {"capabilities": "OpCapability !16"},
    "MemoryModel 77": {"memory_model": "!77"},
    "ExecutionModel 9999": {"stage": "!9999"},
    "ExecutionMode 9999": {"modes": "OpExecutionMode %main !9999 1"},
    "ExecutionMode 9998": {"modes": "OpExecutionModeId %main !9998 %count"},
    "Decoration 9999": {"decorations": "OpDecorate %cell !9999"},
    "Decoration 12": {"decorations": "OpMemberDecorate %cell 0 !12"},
    "BuiltIn 9999": {"decorations": "OpDecorate %cell BuiltIn !9999"},
    "BuiltIn 9998": {"decorations": "OpMemberDecorate %cell 0 BuiltIn !9998"},
    "LinkageType 9": {"decorations": 'OpDecorate %cell LinkageAttributes "four" !9'},
    "FPFastMathMode bit 30": {"decorations": "OpDecorate %unused FPFastMathMode !0x40000001"},
    "StorageClass 13": {"globals": "%new = OpTypePointer !13 %float"},
    "StorageClass 9999": {"globals": "%new = OpVariable %pointer !9999"},
    "FPEncoding 9999": {"capabilities": f"!{4 << 16 | 22} %new 16 9999"},
    "Dim 99": {"globals": "%new = OpTypeImage %float !99 0 0 0 1 0"},
    "ImageFormat 99": {"globals": "%new = OpTypeImage %float 2D 0 0 0 1 !99"},
    "FunctionControl bit 31": {"control": "!0x80000000"},
    "MemoryAccess bit 30": {"code": "%new = OpLoad %float %cell !0x40000002 4"},
    "MemoryAccess bit 29": {"code": "OpCopyMemory %cell %cell Aligned 4 !0x20000000"},
    "ImageOperands bit 30": {"code": "%new = OpImageFetch %float %one %one !0x40000000 %one"},
    "GroupOperation 99": {"code": "%new = OpGroupNonUniformFAdd %float %count !99 %one"},
    "GLSL.std.450 instruction 200": {"code": f"!{6 << 16 | 12} %float %new %glsl 200 %one"},
    "OpenCL.std instruction 999": {
        "imports": '%set = OpExtInstImport "OpenCL.std"',
        "code": f"!{6 << 16 | 12} %float %new %set 999 %one",
    },
    "instruction set New.1": {
        "imports": f'!{4 << 16 | 11} %set "New.1"',
        "code": f"!{6 << 16 | 12} %float %new %set 1 %one",
    },
}


@pytest.fixture
def assemble(tool):
    def make(parts, extensions=(EXTENSION,), name="in.spv"):
        declared = "\n".join(f'OpExtension "{extension}"' for extension in extensions)
        text = MODULE.format(**USUAL | {"extensions": declared} | parts)
        command = [tool("spirv-as"), "--target-env", "spv1.3", "-", "-o", name]
        subprocess.run(command, input=text, text=True, check=True)
        return Path(name)

    return make


@pytest.fixture
def newer(assemble):
    return assemble(NEW_OPCODE)


def words_in(module):
    return [word for (word,) in struct.iter_unpack("<I", module.read_bytes())]


def save(words, order="<"):
    Path("made.spv").write_bytes(struct.pack(f"{order}{len(words)}I", *words))
    return Path("made.spv")


@pytest.mark.parametrize("unknown", UNKNOWN)
def test_with_an_unknown_extension_it_is_left_unchanged(assemble, ok, unknown):
    module = assemble(UNKNOWN[unknown])
    warning = ok("-O", module, "-o", "out.spv").stderr
    assert Path("out.spv").read_bytes() == module.read_bytes()
    assert warning.startswith(f"whittle: warning: in.spv: the module declares {EXTENSION}, ")
    assert f"the unknown {unknown} at word " in warning


@pytest.mark.parametrize("unknown", UNKNOWN)
def test_with_only_known_extensions_it_is_damage(assemble, refused, unknown):
    known = ["SPV_KHR_ray_query", "SPV_KHR_non_semantic_info", "SPV_AMD_gcn_shader"]
    command = ["-O", assemble(UNKNOWN[unknown], known), "-o", "out.spv"]
    assert re.match(r"whittle: error: in.spv: word \d+: ", refused(*command))
    message = refused("--skip-validation", *command)
    assert re.match(r"whittle: error: in.spv: word \d+: ", message)
    assert ("instruction set is unknown" if "set" in unknown else unknown) in message
    assert not Path("out.spv").exists()


def test_an_unknown_extension_alone_changes_nothing(assemble, ok):
    module = assemble({"sources": "OpSource !9999 1"})
    assert ok("-O", module, "-o", "out.spv").stderr == ""
    add = 5 << 16 | 129
    assert add in words_in(module)
    assert add not in words_in(Path("out.spv"))


def test_debug_information_may_hold_an_unknown_enumerant(assemble, ok):
    # LLVM's translator writes this storage class for a pointer without an address space.
    parts = {
        "imports": '%debug = OpExtInstImport "OpenCL.DebugInfo.100"',
        "globals": "%none = OpExtInst %void %debug DebugInfoNone\n"
        f"!{8 << 16 | 12} %void %described %debug 3 %none 0xFFFFFFFF 0",
    }
    assert ok("-O", assemble(parts, []), "-o", "out.spv").stderr == ""
    assert 5 << 16 | 129 not in words_in(Path("out.spv"))


def test_an_unknown_extension_excuses_no_other_fault(assemble, refused):
    module = assemble({"code": "OpStore %cell %count"})
    assert "OpStore" in refused("-O", module, "-o", "out.spv")


def test_all_unknown_extensions_are_named_as_plain_text(assemble, ok):
    module = assemble(NEW_OPCODE, ["SPV_KHR_ray_query", "SPV_KHR_ray", "SPV_\x1b[2J"])
    assert "declares SPV_?[2J, SPV_KHR_ray, which" in ok("-O", module, "-o", "out.spv").stderr


def test_every_cut_file_is_refused(newer, refused):
    words = words_in(newer)
    Path("cut").mkdir()
    for size in range(1, len(words)):
        save(words[:size]).rename(f"cut/{size}.spv")
    message = refused("-O", "cut", "-o", "out")
    assert message.count(".spv: word ") == len(words) - 1
    assert "warning" not in message


@pytest.mark.parametrize(
    ("first_word", "cause"),
    [(62, "too small"), (2 << 16 | 62, "too small"), (999 << 16 | 62, "cut short")],
)
def test_a_wrong_word_count_is_refused_with_its_place(newer, refused, first_word, cause):
    words = words_in(newer)
    store = words.index(3 << 16 | 62)
    words[store] = first_word
    assert re.search(f"word {store}: .*{cause}", refused("-O", save(words), "-o", "out.spv"))


def test_the_byte_order_stays(newer, ok):
    module = save(words_in(newer), ">")
    ok("-O", "--stats=json", module, "-o", "out.spv")
    assert Path("out.spv").read_bytes() == module.read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        "-Os",
        "--ccp --eliminate-dead-code-aggressive --compact-ids",
        "-O --check",
        "-O --validate",
        "-O --validate-after-all --print-all --time-report --remarks",
    ],
)
def test_flags_that_only_optimize_or_watch_let_it_pass(newer, ok, flags):
    assert EXTENSION in ok(*flags.split(), newer, "-o", "out.spv").stderr
    assert Path("out.spv").read_bytes() == newer.read_bytes()


@pytest.mark.parametrize(
    "flag",
    [
        "--specialize=3=1",
        "--legalize-hlsl",
        "--freeze-spec-const",
        "--set-spec-const-default-value=3:1",
        "--descriptor-scalar-replacement",
        "--switch-descriptorset=0:1",
        "--graphics-robust-access",
        "--strip-debug",
        "--strip-nonsemantic",
        "--upgrade-memory-model",
    ],
)
def test_a_flag_that_must_change_the_module_fails(newer, refused, flag):
    Path("out.spv").write_bytes(b"precious")
    message = refused("-O", flag, newer, "-o", "out.spv")
    assert f"{flag.partition('=')[0]} cannot run: the module declares {EXTENSION}" in message
    assert Path("out.spv").read_bytes() == b"precious"


def test_the_limits_on_the_result_still_hold(newer, refused):
    assert "at most 1.0" in refused("-O", "--target-env=vulkan1.0", newer, "-o", "out.spv")
    words = words_in(newer)
    words[3] = 1 << 30
    assert "--max-id-bound" in refused("-O", save(words), "-o", "out.spv")


def test_linking_fails(newer, refused):
    assert f"in.spv: the module declares {EXTENSION}" in refused("link", newer, "-o", "out.spv")


def test_variants_fail(newer, refused):
    Path("v.json").write_text('[{"3": 1}]')
    message = refused("-O", "--variants=v.json", newer, "-o", "out")
    assert f"--specialize cannot run: the module declares {EXTENSION}" in message


def test_a_batch_goes_on_and_reports_it(assemble, ok):
    Path("src").mkdir()
    new, old = assemble(NEW_OPCODE, name="src/new.spv"), assemble({}, name="src/old.spv")
    done = ok("-O", "--stats=json", "--report=report.html", "src", "-o", "out")
    assert Path("out/new.spv").read_bytes() == new.read_bytes()
    assert Path("out/old.spv").stat().st_size < old.stat().st_size
    first, second = json.loads(done.stdout)["modules"]
    assert EXTENSION in first["warnings"][0]
    assert first["instructions_in"] == first["instructions_out"] > 0
    assert "warnings" not in second
    assert first["warnings"][0] in Path("report.html").read_text()


def test_it_passes_under_the_name_spirv_opt(newer, called):
    assert EXTENSION in called("spirv-opt", "-O", newer, "-o", "out.spv").stderr
    assert Path("out.spv").read_bytes() == newer.read_bytes()


def test_it_passes_through_the_c_interface(newer, built):
    class Result(c.Structure):
        _fields_ = (
            ("words", c.c_void_p),
            ("word_count", c.c_size_t),
            ("error", c.c_char_p),
            ("owner", c.c_void_p),
        )

    library = c.CDLL(str(built("lib/libwhittle.so")))
    library.whittle_optimize.restype = Result
    library.whittle_result_warnings.restype = c.c_char_p
    binary = newer.read_bytes()
    passed, failed = (
        library.whittle_optimize(
            binary, c.c_size_t(len(binary) // 4), (c.c_char_p * 1)(flag), c.c_size_t(1)
        )
        for flag in (b"-O", b"--strip-debug")
    )
    assert c.string_at(passed.words, 4 * passed.word_count) == binary
    assert EXTENSION in library.whittle_result_warnings(c.byref(passed)).decode()
    assert failed.error.decode().startswith("--strip-debug cannot run")
    for result in passed, failed:
        library.whittle_result_free(c.byref(result))


PLACES = {
    "Capability": ("capabilities", "OpCapability {}"),
    "Decoration": ("decorations", "OpDecorate %cell {}"),
    "ExecutionMode": ("modes", "OpExecutionMode %main {}"),
    "FPEncoding": ("globals", "%new = OpTypeFloat {width} {}"),
    "LinkageType": ("decorations", 'OpDecorate %cell LinkageAttributes "cell" {}'),
    "LoopControl": (
        "code",
        "OpBranch %a\n%a = OpLabel\nOpLoopMerge %b %a {}\nOpBranch %a\n%b = OpLabel",
    ),
    "TensorAddressingOperands": (
        "code",
        "%new = OpCooperativeMatrixLoadTensorNV %float %cell %one %one None {}",
    ),
}
NEWER_ROWS = table_rows(ROOT / "src/spirv/grammar/newer_enumerants.txt")


@pytest.mark.parametrize(
    "row", [row for row in NEWER_ROWS if row[0] != "Extension"], ids=lambda row: row[1]
)
def test_what_only_khronos_tools_know_is_no_damage(assemble, ok, row):
    # The assembler turns the name into its own number, which whittle must find in its table.
    kind, name, _, *parameters = takewhile(lambda word: word != "needs", row)
    part, line = PLACES[kind]
    operands = [name, *("%count" if each == "IdRef" else "1" for each in parameters)]
    width = re.sub(r"\D", "", name)[:1]
    module = assemble({part: line.format(" ".join(operands), width=width)}, extensions=[])
    assert ok("-O", "--skip-validation", module, "-o", "out.spv").stderr == ""
