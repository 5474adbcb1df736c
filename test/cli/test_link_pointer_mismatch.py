"""whittle link --allow-pointer-mismatch."""

import re
from pathlib import Path

import pytest

KERNEL = """OpCapability Addresses
OpCapability Kernel
OpCapability GenericPointer
OpCapability Int8
OpCapability Linkage
OpMemoryModel Physical64 OpenCL
"""
SHADER = (
    "OpCapability Shader\nOpCapability Int8\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n"
)
TYPES = """%void = OpTypeVoid
%char = OpTypeInt 8 0
%int = OpTypeInt 32 0
%chars = OpTypePointer Function %char
%ints = OpTypePointer Function %int
"""
KERNEL_TYPES = """%global_ints = OpTypePointer CrossWorkgroup %int
%generic_ints = OpTypePointer Generic %int
"""


def module(linkage, result, parameter, preamble=KERNEL):
    """One that defines `f`, or one that imports `f` and calls it."""
    types = TYPES + (KERNEL_TYPES if preamble == KERNEL else "")
    start = f"OpFunction %{result} None %signature\n"
    code = f"%f = {start}%p = OpFunctionParameter %{parameter}\n"
    if linkage == "Import":
        code += f"OpFunctionEnd\n%caller = {start}%q = OpFunctionParameter %{parameter}\n"
        code += f"%entry = OpLabel\n%r = OpFunctionCall %{result} %f %q\n"
    else:
        code += f"%entry = OpLabel\n%r = OpUndef %{'int' if result == 'void' else result}\n"
    return (
        f'{preamble}OpDecorate %f LinkageAttributes "f" {linkage}\n{types}'
        f"%signature = OpTypeFunction %{result} %{parameter}\n{code}"
        f"{'OpReturn' if result == 'void' else 'OpReturnValue %r'}\nOpFunctionEnd\n"
    )


@pytest.fixture
def inputs(assembled):
    def write(declared, defined, *preamble):
        caller = assembled(module("Import", *declared.split(), *preamble), "caller.spv")
        return caller, assembled(module("Export", *defined.split(), *preamble), "callee.spv")

    return write


@pytest.mark.parametrize(
    ("declared", "defined", "code"),
    [
        ("void ints", "void ints", "FunctionCall"),
        ("void chars", "void ints", "Bitcast FunctionCall"),
        ("chars ints", "ints ints", "FunctionCall Bitcast"),
        ("void ints", "void generic_ints", "PtrCastToGeneric FunctionCall"),
        ("void chars", "void generic_ints", "PtrCastToGeneric Bitcast FunctionCall"),
    ],
)
def test_pointers_are_cast_around_the_call(declared, defined, code, inputs, ok, listing):
    ok("link", "--allow-pointer-mismatch", *inputs(declared, defined))
    assert re.findall(r"Op(\w*[cC]ast\w*|FunctionCall)", listing("out.spv")) == code.split()


def test_without_the_flag_the_message_names_it(inputs, refused):
    assert "see --allow-pointer-mismatch" in refused("link", *inputs("void chars", "void ints"))


@pytest.mark.parametrize(
    "signatures",
    [
        ("void char", "void int"),
        ("void int", "void ints"),
        ("void chars", "int ints"),
        ("void ints", "void global_ints"),
        ("void generic_ints", "void ints"),
        ("void chars", "void ints", SHADER),
    ],
    ids=["values", "no-pointer", "results", "other-class", "out-of-generic", "logical"],
)
def test_what_no_cast_can_mend_is_refused(signatures, inputs, refused):
    message = refused("link", "--allow-pointer-mismatch", *inputs(*signatures))
    assert "'f' has different types in two modules, and no cast" in message
    assert not Path("out.spv").exists()
