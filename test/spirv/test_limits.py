"""Past a stated limit the refusal is quick and needs little memory; up to it, the work is done."""

import resource
import struct

import pytest
from spirv_cases import framed_assembly, run

GIGABYTE = 10**9
NOP = struct.pack("<I", 1 << 16)


@pytest.fixture
def assembled(tool, tmp_path):
    def assemble(text):
        (tmp_path / "in.spvasm").write_text(text)
        command = [tool("spirv-as"), "--target-env", "vulkan1.1", tmp_path / "in.spvasm"]
        run(*command, "-o", tmp_path / "in.spv")
        return tmp_path / "in.spv"

    return assemble


@pytest.fixture
def capped(whittle, tmp_path):
    """Optimizes a module into out.spv, within 1 GB of address space."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (GIGABYTE, GIGABYTE))

    def optimize(module, *flags):
        return whittle("-O", *flags, module, "-o", tmp_path / "out.spv", preexec_fn=cap)

    return optimize


def nested_ifs(depth, innermost="", prefix=""):
    opening = "".join(
        f"OpSelectionMerge %{prefix}end{i} None\n"
        f"OpBranchConditional %{prefix}c %{prefix}then{i} %{prefix}end{i}\n"
        f"%{prefix}then{i} = OpLabel\nOpStore %{prefix}at_u %u1\n"
        for i in range(depth)
    )
    closing = "".join(
        f"OpBranch %{prefix}end{i}\n%{prefix}end{i} = OpLabel\n" for i in reversed(range(depth))
    )
    return opening + innermost + closing


def nested_types(depth):
    return "OpCapability Int16\n%t0 = OpTypeInt 16 0\n" + "".join(
        f"%t{i + 1} = OpTypeArray %t{i} %u1\n" for i in range(depth)
    )


@pytest.mark.parametrize(("shape", "limit"), [(nested_ifs, 16384), (nested_types, 1024)])
@pytest.mark.parametrize("flag", ["--skip-validation", "--max-control-flow-nesting-depth=99999"])
def test_nesting(assembled, capped, shape, limit, flag):
    assert capped(assembled(framed_assembly(shape(limit))), flag).returncode == 0
    done = capped(assembled(framed_assembly(shape(limit + 1))), flag)
    assert done.returncode == 1
    assert f"deeper than the limit of {limit}" in done.stderr


def test_bytes(assembled, capped):
    module = assembled(framed_assembly(""))
    with module.open("ab") as file:
        file.truncate(4 * GIGABYTE)
    assert "limit of 256 MiB" in capped(module).stderr


def test_instructions(assembled, capped):
    module = assembled(framed_assembly(""))
    module.write_bytes(module.read_bytes() + NOP * (2**23 - 100))
    assert capped(module, "--skip-validation").returncode == 0
    module.write_bytes(module.read_bytes() + NOP * 100)
    assert "limit of 8388608 instructions" in capped(module).stderr


def test_huge_id_bound_in_a_small_file(assembled, capped):
    module = assembled(framed_assembly(""))
    data = module.read_bytes()
    module.write_bytes(data[:12] + struct.pack("<I", 2**32 - 1) + data[16:])
    assert "above the limit of 4194303; see --max-id-bound" in capped(module).stderr
    assert capped(module, "--max-id-bound=0xFFFFFFFF").returncode == 0


def test_inlining_keeps_within_the_nesting_that_spirv_allows(assembled, capped, tool, tmp_path):
    def function(i):
        call = f"%call{i} = OpFunctionCall %void %step{i + 1}\n" if i < 1100 else ""
        return (
            f"%step{i} = OpFunction %void None %action\n%s{i}entry = OpLabel\n"
            f"%s{i}at_u = OpAccessChain %to_uint %data %u0\n"
            f"%s{i}u = OpAtomicIIncrement %uint %s{i}at_u %u1 %u0\n"
            f"%s{i}c = OpINotEqual %bool %s{i}u %u0\n"
            f"{nested_ifs(1, call, f's{i}')}OpReturn\nOpFunctionEnd\n"
        )

    main = framed_assembly("%call = OpFunctionCall %void %step0\n")
    assert capped(assembled(main + "".join(map(function, range(1101))))).returncode == 0
    # All ifs of a function are nested.
    functions = run(tool("spirv-dis"), tmp_path / "out.spv").split("OpFunctionEnd")[:-1]
    assert [text.count("OpSelectionMerge") for text in functions] == [1000, 101]
