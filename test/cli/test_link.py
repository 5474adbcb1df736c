"""whittle link."""

import itertools
import re
from pathlib import Path

import pytest

COMMON = """; Version: 1.5
OpCapability Shader
OpCapability Linkage
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
{preamble}
OpMemberDecorate %pair 0 RelaxedPrecision
%void = OpTypeVoid
%float = OpTypeFloat 32
%int = OpTypeInt 32 1
%two = OpConstant %int 2
%array = OpTypeArray %float %two
%pair = OpTypeStruct %float %array
%private = OpTypePointer Private %float
%unary = OpTypeFunction %float %float
%shared = OpVariable %private Private
%null = OpConstantNull %pair
{code}
"""

MAIN = COMMON.format(
    preamble="""OpEntryPoint GLCompute %main "main" %shared
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %root LinkageAttributes "root" Import
OpDecorate %shared LinkageAttributes "shared" Import""",
    code="""%action = OpTypeFunction %void
%root = OpFunction %float None %unary
%x = OpFunctionParameter %float
OpFunctionEnd
%main = OpFunction %void None %action
%entry = OpLabel
%old = OpLoad %float %shared
%new = OpFunctionCall %float %root %old
OpStore %shared %new
OpReturn
OpFunctionEnd""",
)

LIBRARY = COMMON.format(
    preamble="""OpDecorate %root LinkageAttributes "root" Export
OpDecorate %shared LinkageAttributes "shared" Export""",
    code="""%own = OpVariable %private Private
%root = OpFunction %float None %unary
%x = OpFunctionParameter %float
%entry = OpLabel
OpSelectionMerge %end None
OpSwitch %two %end 77 %case
%case = OpLabel
OpStore %own %x
OpBranch %end
%end = OpLabel
%y = OpExtInst %float %glsl Sqrt %x
OpReturnValue %y
OpFunctionEnd""",
)

LIST = """OpCapability Addresses
OpCapability Kernel
OpCapability Linkage
OpMemoryModel Physical64 OpenCL
OpDecorate %head LinkageAttributes "head" {linkage}
OpTypeForwardPointer %next CrossWorkgroup
%int = OpTypeInt 32 0
%node = OpTypeStruct %int %next
%next = OpTypePointer CrossWorkgroup %node
%head = OpVariable %next CrossWorkgroup
"""


@pytest.fixture
def files(assembled):
    def write(*texts):
        return [assembled(text, f"{index}.spv") for index, text in enumerate(texts)]

    return write


@pytest.mark.parametrize("texts", [(MAIN, LIBRARY), (LIBRARY, MAIN)], ids=["main", "library"])
def test_imports_are_resolved_and_declarations_shared(ok, files, listing, texts):
    ok("link", *files(*texts))
    text = listing("out.spv")
    assert "Linkage" not in text
    for once in "OpTypeStruct", "OpTypeArray", "OpExtInstImport", "OpConstantNull", "Sqrt", " 77 ":
        assert text.count(once) == 1, once
    assert (text.count("OpFunctionEnd"), text.count("OpVariable")) == (2, 2)


def test_types_with_other_decorations_stay_apart(ok, files, listing):
    ok("link", *files(MAIN, LIBRARY.replace("%pair 0", "%pair 1")))
    assert listing("out.spv").count("OpTypeStruct") == 2


def test_a_type_that_points_to_itself_is_shared(ok, files, listing):
    ok("link", *files(LIST.format(linkage="Import"), LIST.format(linkage="Export")))
    text = listing("out.spv")
    assert [text.count(op) for op in ("OpTypeStruct", "ForwardPointer", "OpVariable")] == [1, 1, 1]


@pytest.mark.parametrize("debug", ["-g", "-gVS"])
def test_each_part_keeps_its_source_lines(ok, files, compile_glsl, listing, debug):
    source = "#version 450\nlayout(location = 0) out float x;\n{}void main() {{ x = 1; }}\n"
    parts = [
        compile_glsl(source.format(padding), name, debug)
        for name, padding in [("a.vert", ""), ("b.frag", "\n" * 70)]
    ]
    ok("link", *parts)
    lines = re.findall(r"(?:OpLine %\w+ |DebugLine %\w+ %uint_)(\d+)", listing("out.spv"))
    assert {"3", "73"} <= set(lines)


@pytest.fixture
def kernels(compile_glsl):
    """Compute shaders with these layouts, whose entry points are called k0, k1 and so on."""

    def compile_each(*layouts):
        source = (
            "#version 450\nlayout({}) in;\nlayout(binding = 0) buffer B {{ uint v[]; }};\n"
            "void main() {{ v[gl_LocalInvocationIndex] = gl_WorkGroupSize.x; }}\n"
        )
        return [
            compile_glsl(source.format(layout), f"{i}.comp", "-e", f"k{i}", "--sep", "main")
            for i, layout in enumerate(layouts)
        ]

    return compile_each


def test_each_entry_point_keeps_its_workgroup_size(ok, files, kernels, listing):
    first, second = kernels("local_size_x_id = 0, local_size_y = 2", "local_size_x = 64")
    # This leaves the mode at 1, for the built-in to override.
    ok("--specialize=0=8", "--strip-debug", first, "-o", first)
    ok("link", first, second)
    text = listing("out.spv")
    assert "BuiltIn WorkgroupSize" not in text
    assert re.findall(r"LocalSize (.*)", text) == ["8 2 1", "64 1 1"]


def test_an_open_workgroup_size_links_only_with_its_like(ok, refused, files, kernels, listing):
    tunable, same, fixed = kernels("local_size_x_id = 0", "local_size_x_id = 0", "local_size_x = 4")
    assert "its workgroup size is a specialization constant" in refused("link", tunable, fixed)
    ok("link", tunable, same)
    assert listing("out.spv").count("BuiltIn WorkgroupSize") == 1


def test_an_entry_point_gets_each_built_in_once(ok, files, listing):
    def with_built_in(text):
        text = text.replace("OpMember", "OpDecorate %id BuiltIn LocalInvocationIndex\nOpMember")
        text = text.replace('"main" %shared', '"main" %shared %id')
        variable = "%input = OpTypePointer Input %int\n%id = OpVariable %input Input\n%null ="
        return text.replace("%null =", variable).replace("OpStore", "%i = OpLoad %int %id\nOpStore")

    ok("link", *files(with_built_in(MAIN), with_built_in(LIBRARY)))
    assert listing("out.spv").count("BuiltIn LocalInvocationIndex") == 1


def test_named_spirv_link_it_links(called, files, listing):
    assert called("spirv-link", *files(MAIN, LIBRARY)).returncode == 0
    assert "Linkage" not in listing("out.spv")
    assert called("spirv-link", "--version").stdout.startswith("whittle")


@pytest.mark.only_on("native")
def test_assembly_can_be_linked(ok, files, listing):
    Path("main.spvasm").write_text(MAIN)
    ok("link", "main.spvasm", *files(LIBRARY))
    assert "Linkage" not in listing("out.spv")


def test_a_mistyped_link_flag_suggests_the_right_one(refused):
    assert "did you mean '--create-library'" in refused("link", "--create-libary")


def test_a_library_keeps_its_exports(ok, files, listing):
    ok("link", "--create-library", *files(MAIN, LIBRARY), "-o", "library.spv")
    text = listing("library.spv")
    assert (text.count(" Export"), text.count('" Import')) == (2, 0)


def test_partial_linkage_keeps_open_imports(ok, files, listing):
    ok("link", "--allow-partial-linkage", *files(LIBRARY.replace('"root"', '"other"'), MAIN))
    assert '"root" Import' in listing("out.spv")


def test_the_highest_version_wins_on_request(ok, files, listing):
    ok("link", "--use-highest-version", *files(MAIN, LIBRARY.replace("1.5", "1.6")))
    assert "Version: 1.6" in listing("out.spv")


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ([], "'shared' is imported, but no module exports it"),
        ([LIBRARY, LIBRARY], "exported more than once"),
        ([LIBRARY, MAIN], "two entry points"),
        ([LIBRARY.replace("Float 32", "Float 64")], "different types"),
        ([LIBRARY.replace("OpMemberDecorate %pair 0", "OpDecorate %root")], "decorations"),
        ([LIBRARY.replace("GLSL450", "Simple")], "memory models differ"),
        ([LIBRARY.replace("1.5", "1.6")], "different SPIR-V versions"),
    ],
    ids=range(7),
)
def test_modules_that_do_not_fit_are_refused(refused, files, others, message):
    assert message in refused("link", *files(MAIN, *others))
    assert not Path("out.spv").exists()


KERNEL = """; Version: 1.4
OpCapability Addresses
OpCapability Kernel
OpCapability Linkage
OpCapability WeakLinkageAMD
OpExtension "SPV_AMD_weak_linkage"
OpExtension "SPV_KHR_linkonce_odr"
OpMemoryModel Physical64 OpenCL
{preamble}
%int = OpTypeInt 32 0
%to_int = OpTypePointer CrossWorkgroup %int
%to_pointer = OpTypePointer CrossWorkgroup %to_int
%getter = OpTypeFunction %int
{code}
"""

CALLER = KERNEL.format(
    preamble="""OpEntryPoint Kernel %main "main" %cell
OpDecorate %answer LinkageAttributes "answer" Import
OpDecorate %cell LinkageAttributes "cell" Import""",
    code="""%void = OpTypeVoid
%action = OpTypeFunction %void
%cell = OpVariable %to_int CrossWorkgroup
%answer = OpFunction %int None %getter
OpFunctionEnd
%main = OpFunction %void None %action
%entry = OpLabel
%value = OpFunctionCall %int %answer
OpStore %cell %value
OpReturn
OpFunctionEnd""",
)


def definitions(linkage, value):
    """A function that returns `value`, and a variable that holds it."""
    return KERNEL.format(
        preamble=f"""OpDecorate %answer LinkageAttributes "answer" {linkage}
OpDecorate %cell LinkageAttributes "cell" {linkage}""",
        code=f"""%value = OpConstant %int {value}
%cell = OpVariable %to_int CrossWorkgroup %value
%answer = OpFunction %int None %getter
%entry = OpLabel
OpReturnValue %value
OpFunctionEnd""",
    )


@pytest.mark.parametrize(
    ("linkages", "winner"),
    [
        ("WeakAMD", 0),
        ("WeakAMD Export", 1),
        ("Export WeakAMD", 0),
        ("WeakAMD WeakAMD Export WeakAMD", 2),
        ("WeakAMD WeakAMD", 0),
        ("WeakAMD LinkOnceODR", 0),
        ("LinkOnceODR WeakAMD LinkOnceODR", 0),
    ],
)
def test_one_definition_stays(ok, files, listing, linkages, winner):
    parts = [definitions(linkage, index) for index, linkage in enumerate(linkages.split())]
    ok("link", *files(CALLER, *parts))
    text = listing("out.spv")
    assert re.findall(r"OpReturnValue (.*)", text) == [f"%uint_{winner}"]
    assert re.findall(r"OpVariable \S+ CrossWorkgroup (.*)", text) == [f"%uint_{winner}"]
    assert "link" not in text.lower()


def test_a_library_keeps_a_weak_definition_weak(ok, files, listing):
    weak, other, strong = files(*map(definitions, ["WeakAMD", "WeakAMD", "Export"], range(3)))
    ok("link", "--create-library", weak, other, "-o", "library.spv")
    ok("link", "--create-library", "library.spv", strong)
    assert re.findall(r"OpReturnValue (.*)", listing("out.spv")) == ["%uint_2"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_weak_definition_goes_with_its_decorations(ok, files, listing, order):
    marks = "OpDecorate %cell Constant\nOpDecorate %cell LinkageAttributes"
    weak = definitions("WeakAMD", 1).replace("OpDecorate %cell LinkageAttributes", marks)
    assert marks in weak
    ok("link", "--create-library", *files(*[weak, definitions("Export", 2)][::order]))
    text = listing("out.spv")
    assert re.findall(r"OpVariable .* (%uint_.*)", text) == ["%uint_2"]
    assert not re.search(r"OpDecorate \S+ Constant", text)


@pytest.mark.parametrize("linkages", ["WeakAMD Export Export", "WeakAMD LinkOnceODR Export"])
def test_a_weak_definition_excuses_no_other(refused, files, linkages):
    parts = [definitions(linkage, 0) for linkage in linkages.split()]
    assert "exported more than once" in refused("link", *files(*parts))


def pointer_to(target, name):
    """Exports a variable whose initializer is made from the address of an imported one."""
    return KERNEL.format(
        preamble=f"""OpName %own "{name}"
OpDecorate %own LinkageAttributes "{name}" Export
OpDecorate %target LinkageAttributes "{target}" Import""",
        code="""%target = OpVariable %to_int CrossWorkgroup
%number = OpSpecConstantOp %int ConvertPtrToU %target
%own = OpVariable %to_int CrossWorkgroup %number""",
    )


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_an_initializer_may_come_from_any_input(ok, files, listing, order):
    parts = [pointer_to("cell", "first"), pointer_to("first", "second"), definitions("Export", 7)]
    ok("link", "--create-library", *files(*(parts[index] for index in order)))
    chain = r"(%\w+) = OpVariable .*%uint_7\n(?s:.*)ToU \1\n(?s:.*)%first =(?s:.*)ToU %first\n"
    assert re.search(chain, listing("out.spv"))


def test_an_import_from_a_later_input_may_be_the_initializer(ok, files, listing):
    user = KERNEL.format(
        preamble='OpDecorate %cell LinkageAttributes "cell" Import',
        code="""%cell = OpVariable %to_int CrossWorkgroup
%pointer = OpVariable %to_pointer CrossWorkgroup %cell""",
    )
    ok("link", *files(user, definitions("Export", 7)))
    assert re.search(r"(%\w+) = OpVariable .*%uint_7\n.*CrossWorkgroup \1\n", listing("out.spv"))


def test_initializers_that_need_each_other_are_refused(refused, files):
    assert "need each other" in refused("link", *files(pointer_to("a", "b"), pointer_to("b", "a")))
