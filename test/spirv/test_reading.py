"""Bad input is refused with its place, and files are handled with care."""

import re
import struct

import pytest
from spirv_cases import Case, framed_assembly, run

STORE = "OpStore %at_u %u2\n"


@pytest.fixture
def assemble(tool, tmp_path):
    def assemble_text(body):
        source, module = tmp_path / "in.spvasm", tmp_path / "in.spv"
        source.write_text(framed_assembly(body))
        run(tool("spirv-as"), "--target-env", "vulkan1.1", source, "-o", module)
        return module

    return assemble_text


@pytest.fixture
def refusal(whittle, tmp_path):
    def refuse(module, *flags):
        output = tmp_path / "out.spv"
        output.write_bytes(b"precious")
        done = whittle("-O", *flags, module, "-o", output)
        assert (done.returncode, output.read_bytes()) == (1, b"precious")
        return done.stderr

    return refuse


def words_of(module):
    data = module.read_bytes()
    return list(struct.unpack(f"<{len(data) // 4}I", data))


def optimized(whittle, data, *flags):
    done = whittle("-O", *flags, "-", "-o", "-", input=data, text=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


IF = "OpSelectionMerge %after None\nOpBranchConditional %c %then %after\n%then = OpLabel\n"
AFTER = "OpBranch %after\n%after = OpLabel\n"


@pytest.mark.parametrize(
    ("body", "instruction", "cause"),
    [
        ("%x = OpIAdd %uint %u %f\n", "OpIAdd", "do not agree"),
        ("%x = OpIAdd %uint %u %nowhere\n", "OpIAdd", "is not defined"),
        ("%x = OpIAdd %u1 %u %u\n", "OpIAdd", "is not a type"),
        ("OpStore %at_u %f\n", "OpStore", "stored type"),
        ("%x = OpAccessChain %to_uint %data %u2\n", "OpAccessChain", "indices"),
        ("%x = OpCompositeExtract %uint %u 0\n", "OpCompositeExtract", "indices"),
        ("%x = OpFunctionCall %uint %main\n", "OpFunctionCall", "returns another type"),
        (f"{IF}%x = OpIAdd %uint %u %u\n{AFTER}OpStore %at_u %x\n", "OpStore", "dominate"),
        (f"{IF}{AFTER}%x = OpPhi %uint %u %then\n", "OpPhi", "no value is given"),
        (IF.partition("\n")[2] + AFTER, "OpBranchConditional", "OpSelectionMerge is missing"),
        ("OpBranch %a\n%a = OpLabel\nOpBranch %a\n%b = OpLabel\n", "OpBranch", "OpLoopMerge"),
        ("OpBranch %entry\n%b = OpLabel\n", "OpBranch", "first block"),
    ],
)
def test_fault_is_named_with_its_offset(assemble, refusal, body, instruction, cause):
    assert re.search(rf"^  (%\w+ = )?{instruction}\b", refusal(assemble(body)), re.M)
    message = refusal(assemble(body), "--skip-validation")
    assert "in.spv: word " in message
    assert f"{instruction}: " in message
    assert cause in message


def test_cases_that_fall_through_in_a_cycle_keep_their_blocks(assemble, whittle):
    switch = "OpSelectionMerge %after None\nOpSwitch %u %after 1 %a 2 %b 3 %d\n"
    cases = "".join(f"%{case} = OpLabel\nOpBranch %{to}\n" for case, to in ["ab", "bd", "db"])
    module = assemble(f"{switch}{cases}%after = OpLabel\n")
    assert (
        len(optimized(whittle, module.read_bytes(), "--skip-validation")) <= module.stat().st_size
    )


def test_robust_access_refuses_a_texel_pointer_into_a_buffer(assemble, refusal):
    body = "%x = OpImageTexelPointer %to_uint %data %u0 %u0\nOpStore %x %u\n"
    assert "no image" in refusal(assemble(body), "--skip-validation", "--graphics-robust-access")


def test_the_file_of_a_source_is_a_string(assemble, refusal):
    module = assemble("")
    module.write_bytes(module.read_bytes() + struct.pack("<4I", 4 << 16 | 3, 2, 450, 1))
    assert "must be an OpString" in refusal(module, "--skip-validation")


@pytest.mark.parametrize(
    "instruction",
    [
        "%x = OpBitcastExtractEXT %float %u %u1",
        "%x = OpBFloat16MulAddQCOM %float %f %f0 %f1",
        "%x = OpImageGatherQCOM %float %u %f %u0 %u1 Lod %f1",
        "OpHitObjectRecordFromQueryEXT %u %f %u0 %u1 %u2",
        "%x = OpCooperativeMatrixGetCoordinateEXT %uint %f %u1",
        "OpReadPipeBlockingALTERA %u %at_u %u1 %u2",
        "OpWritePipeBlockingALTERA %u %at_u %u1 %u2",
        "OpCompositeConstructContinuedINTEL %u %f %u2",
        "%x = OpPredicatedLoadINTEL %uint %at_u %c %u1 Aligned 64",
        "OpPredicatedStoreINTEL %at_u %u1 %c Aligned 64",
    ],
)
def test_instruction_newer_than_the_headers_keeps_its_operands(
    assemble, whittle, tool, tmp_path, instruction
):
    names = re.findall(r"%(\w+)", instruction)
    labels = "".join(f'OpName %{name} "{name}"\n' for name in names)
    module = assemble(f"{labels}{instruction}\n")
    assert whittle("-O", "--skip-validation", module, "-o", tmp_path / "out.spv").returncode == 0
    assert instruction in run(tool("spirv-dis"), tmp_path / "out.spv")


def test_offset_is_that_of_the_instruction(assemble, refusal):
    module = assemble("OpStore %at_u %f\n")
    store_with_two_operands = 3 << 16 | 62
    place = f"word {words_of(module).index(store_with_two_operands)}: "
    assert place in refusal(module)
    assert f"{place}OpStore" in refusal(module, "--skip-validation")


def test_every_cut_file_is_refused(assemble, refusal):
    module = assemble(STORE)
    whole = module.read_bytes()
    for size in [*range(0, len(whole), 12), len(whole) - 4, len(whole) - 1]:
        module.write_bytes(whole[:size])
        assert "word " in refusal(module) or size == 0


def test_text_is_recognized(refusal, tmp_path):
    module = tmp_path / "in.spv"
    module.write_text("#version 450\nvoid main() {}\n")
    assert "compile GLSL" in refusal(module)


def test_module_newer_than_the_environment(assemble, refusal):
    assert "SPIR-V 1.3" in refusal(assemble(STORE), "--target-env=vulkan1.0")


def test_byte_order_and_id_bound_change_nothing(assemble, whittle):
    module = assemble(IF + STORE + AFTER)
    words, expected = words_of(module), optimized(whittle, module.read_bytes())
    assert optimized(whittle, struct.pack(f">{len(words)}I", *words)) == expected
    words[3] = 0x3FFFFF
    assert optimized(whittle, struct.pack(f"<{len(words)}I", *words)) == expected


def test_writing_over_the_input(assemble, whittle):
    module = assemble(STORE)
    expected = optimized(whittle, module.read_bytes())
    assert whittle("-O", module, "-o", module).returncode == 0
    assert module.read_bytes() == expected


def test_missing_folder_and_full_disk(assemble, whittle, tmp_path):
    for output, cause in [(tmp_path / "no/out.spv", "No such file"), ("/dev/full", "No space")]:
        done = whittle("-O", assemble(STORE), "-o", output)
        assert done.returncode == 1
        assert cause in done.stderr


def test_print_all_shows_each_stage(whittle, tool, tmp_path):
    case = Case("a.comp", "void main() { int total = n; if (n > 3) i[0] = total * 1; }")
    done = whittle("-O", "--print-all", case.build(tool, tmp_path), "-o", tmp_path / "out.spv")
    first, last = done.stderr.split("; IR after ")[1], done.stderr.split("; IR after ")[-1]
    assert first.startswith("read")
    assert ".total = Variable" in first
    assert "IMul" in first
    assert "If %" in last
    assert "IMul" not in last


def test_looking_at_the_module_between_passes_changes_nothing(assemble, whittle):
    """Writing hides a negative index behind a copy, which a later pass must not find."""
    module = assemble(
        """%minus = OpConstant %int -1
%Pair = OpTypeArray %uint %u2
%to_pair = OpTypePointer Private %Pair
%to_own = OpTypePointer Private %uint
%pair = OpVariable %to_pair Private
%hidden = OpCopyObject %int %minus
%at = OpAccessChain %to_own %pair %hidden
%x = OpLoad %uint %at
OpStore %at_u %x
"""
    )
    passes = ["--simplify-instructions", "--canonicalize-ids", module, "-o", "-"]
    plain = whittle(*passes, text=False)
    assert plain.returncode == 0
    for flag in ("--validate-after-all", "--verify-each"):
        assert whittle(flag, *passes, text=False).stdout == plain.stdout
