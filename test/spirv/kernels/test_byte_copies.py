"""A copy of bytes must keep a type's padding, where the other members of a union may live."""

import pytest
from spirv_cases import Case

TYPES = """OpCapability Int8
OpDecorate %Packed CPacked
%uchar = OpTypeInt 8 0
%u3 = OpConstant %uint 3
%uint3 = OpTypeVector %uint 3
%uint4 = OpTypeVector %uint 4
%uchar_x3 = OpTypeArray %uchar %u3
%Tail = OpTypeStruct %uint %uchar
%Tail_x2 = OpTypeArray %Tail %u2
%Packed = OpTypeStruct %uchar %uint
%T = OpTypeStruct {members}
%to_T = OpTypePointer Function %T
%to_own = OpTypePointer Function %uint
%to_byte = OpTypePointer Function %uchar
%takes_T = OpTypeFunction %void %to_T %to_uint
"""
FILL = """%source = OpVariable %to_T Function
%copy = OpVariable %to_T Function
%raw = OpBitcast %to_byte %source
%hidden = OpInBoundsPtrAccessChain %to_byte %raw %u
%tag = OpUConvert %uchar %u
OpStore %hidden %tag
"""
CALL = """OpDecorate %given FuncParamAttr ByVal
%call = OpFunctionCall %void %callee %source %at_u
OpReturn
OpFunctionEnd
%callee = OpFunction %void None %takes_T
%given = OpFunctionParameter %to_T
%result = OpFunctionParameter %to_uint
%start = OpLabel
"""
READ_BYTE = """%bytes = OpBitcast %to_byte {whole}
%at = OpInBoundsPtrAccessChain %to_byte %bytes %u3
%byte = OpLoad %uchar %at
%seen = OpUConvert %uint %byte
OpStore {result} %seen
"""
LAYOUTS = [
    ("%uchar %uint", True),
    ("%uint %uchar", True),
    ("%uint3", True),
    ("%uint %uint4", True),
    ("%Tail_x2", True),
    ("%Packed %uint", True),
    ("%uchar %to_uint", True),
    ("%uint %float", False),
    ("%uint4 %uint4", False),
    ("%uchar %uchar_x3 %uint", False),
    ("%uchar %Packed", False),
    ("%Packed %uchar_x3 %to_uint", False),
]


@pytest.fixture
def check(whittle, tool, tmp_path):
    def run(expectations, members, body):
        head = "".join(f"; {line}\n" for line in ["ENV: spv1.3", *expectations])
        case = Case("padding.kernel.spvasm", head + TYPES.format(members=members) + body)
        problems = case.unmet(whittle, tool, case.build(tool, tmp_path), "--verify-each")
        assert not problems, "\n".join(problems)

    return run


@pytest.mark.parametrize(("members", "has_padding"), LAYOUTS)
def test_a_callee_that_reads_bytes_is_inlined_only_without_padding(members, has_padding, check):
    body = FILL + CALL + READ_BYTE.format(whole="%given", result="%result")
    check([f"EXACTLY: OpFunctionCall {int(has_padding)}"], members, body)


@pytest.mark.parametrize(("members", "has_padding"), LAYOUTS)
def test_copy_memory_becomes_a_load_and_a_store_only_without_padding(members, has_padding, check):
    body = FILL + "OpCopyMemory %copy %source\n" + READ_BYTE.format(whole="%copy", result="%at_u")
    check([f"EXACTLY: OpCopyMemory {int(has_padding)}"], members, body)


@pytest.mark.parametrize(
    ("way", "calls"),
    [
        ("%at = OpInBoundsPtrAccessChain %to_byte %given %u0 %u0 %u2", 0),
        ("%at = OpInBoundsAccessChain %to_byte %given %u0 %u2", 0),
        ("%at = OpPtrAccessChain %to_byte %given %u0 %u0 %u3", 1),
        ("%i = OpLoad %uint %result\n%at = OpPtrAccessChain %to_byte %given %u0 %u0 %i", 1),
        (
            "%last = OpAccessChain %to_byte %given %u0 %u2\n"
            "%at = OpPtrAccessChain %to_byte %last %u1",
            1,
        ),
    ],
)
def test_a_callee_is_inlined_if_its_chains_stay_off_the_padding(way, calls, check):
    read = "\n%byte = OpLoad %uchar %at\n%seen = OpUConvert %uint %byte\nOpStore %result %seen\n"
    check([f"EXACTLY: OpFunctionCall {calls}"], "%uchar_x3 %uint", FILL + CALL + way + read)


@pytest.mark.parametrize(("words", "calls"), [(64, 0), (65, 1)])
def test_a_large_argument_is_not_loaded_whole(words, calls, check):
    body = FILL + CALL + READ_BYTE.format(whole="%given", result="%result")
    check([f"EXACTLY: OpFunctionCall {calls}"], "%uint " * words, body)


def test_a_chain_that_is_passed_to_a_call_is_not_copied(check):
    body = """%takes_byte = OpTypeFunction %void %to_byte %to_uint
%whole = OpVariable %to_T Function
%first = OpAccessChain %to_byte %whole %u0 %u0
%call = OpFunctionCall %void %callee %first %at_u
OpReturn
OpFunctionEnd
%callee = OpFunction %void None %takes_byte
%given = OpFunctionParameter %to_byte
%result = OpFunctionParameter %to_uint
%start = OpLabel
%second = OpPtrAccessChain %to_byte %given %u1
%byte = OpLoad %uchar %second
%seen = OpUConvert %uint %byte
OpStore %result %seen
"""
    check(["FLAGS: --fix-func-call-param", "EXACTLY: OpVariable 1"], "%uchar_x3", body)


@pytest.mark.parametrize(("inner", "extracts"), [("%Packed", 1), ("%Bytes_first", 0)])
def test_a_load_is_not_narrowed_to_a_member_of_a_packed_struct(inner, extracts, check):
    body = f"""%Bytes_first = OpTypeStruct %uchar_x3 %uint
%Outer = OpTypeStruct %uchar {inner}
%to_outer = OpTypePointer CrossWorkgroup %Outer
%to_inner = OpTypePointer CrossWorkgroup {inner}
%outer = OpBitcast %to_outer %at_f
%inner = OpAccessChain %to_inner %outer %u1
%value = OpLoad {inner} %inner
%member = OpCompositeExtract %uint %value 1
OpStore %at_u %member
"""
    check([f"EXACTLY: OpCompositeExtract {extracts}"], "%uint", body)
