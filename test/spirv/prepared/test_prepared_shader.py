"""A prepared shader gives what `--specialize` gives, and takes its values as Vulkan has them."""

import random
import re
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from binary.random_control_flow import random_control_flow
from binary.word_interpreter import Interpreter
from spirv_cases import Case, run

from harness import library
from harness.checker import compare_folders
from harness.library import LibraryError, PreparedShader, pack_words
from harness.random_variants import find_variant_problems
from spirv_specialize import compile_uber_shader

TYPES = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const bool FLAG = false;
layout(constant_id = 1) const int8_t BYTE = int8_t(1);
layout(constant_id = 2) const int16_t SHORT = 1s;
layout(constant_id = 3) const float REAL = 1;
layout(constant_id = 4) const double WIDE = 1;
layout(constant_id = 5) const uint64_t LONG = 1;
layout(constant_id = 6) const int UNUSED = 1;
layout(binding = 0) buffer Data { int i[3]; float f; double d; uint64_t l; };
void main() { i[0] = FLAG ? 71 : 72; i[1] = BYTE; i[2] = SHORT; f = REAL; d = WIDE; l = LONG; }
"""
SIZES = """#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int LENGTH = 2;
layout(constant_id = 2) const int EXTRA = 2;
shared float sums[LENGTH + EXTRA];
layout(binding = 0) buffer Data { float values[]; };
void main() {
  sums[gl_LocalInvocationIndex] = values[gl_WorkGroupSize.x];
  barrier();
  values[0] = sums[LENGTH - 1];
}
"""
BINDINGS = """#version 450
layout(constant_id = 0) const bool COPIES = true;
layout(constant_id = 1) const int UNUSED = 1;
layout(binding = 0) buffer Target { int target; };
layout(binding = 7) uniform Source { int source; };
void main() { target = COPIES ? source : 1; }
"""


@pytest.fixture(autouse=True)
def _needs_the_library(built):
    built("lib/libwhittle.so")


@pytest.fixture
def prepare(compile_glsl):
    return lambda source, *flags: PreparedShader(compile_glsl(source).read_bytes(), flags)


@pytest.fixture
def listing(tool, tmp_path):
    """The text of a module, which must be valid."""

    def disassemble(binary):
        (tmp_path / "listed.spv").write_bytes(binary)
        run(tool("spirv-val"), tmp_path / "listed.spv")
        return run(tool("spirv-dis"), "--raw-id", "--no-header", tmp_path / "listed.spv")

    return disassemble


def test_each_type_is_read_from_its_bytes_at_any_offset(prepare, listing):
    data = struct.pack("=xIbhfdQ", 0x100, -5, -300, 0.75, 1e300, 2**40 + 1)
    entries = [(5, 20, 8), (0, 1, 4), (1, 5, 1), (2, 6, 2), (3, 8, 4), (4, 12, 8)]
    text = listing(prepare(TYPES).specialize(entries, data))
    values = {float(value) for value in re.findall(r"OpConstant \S+ (\S+)", text)}
    assert values >= {71, -5, -300, 0.75, 1e300, 2**40 + 1}
    assert 72 not in values
    assert "Spec" not in text


def test_constants_without_an_entry_stay_open_and_unknown_ids_are_ignored(prepare, listing):
    shader = prepare(TYPES)
    text = listing(shader.specialize([(0, 0, 4), (99, 1, 3)], bytes(4)))
    assert re.findall(r"SpecId (\d+)", text) == ["1", "2", "3", "4", "5"]
    assert listing(shader.specialize([], b"")).count("SpecId") == 6


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([(0, 0, 1)], "map entry 0, for constant 0: its size is 1, but the constant has 4 bytes"),
        ([(3, 0, 4), (4, 0, 4)], "map entry 1, for constant 4: its size is 4, but .* 8 bytes"),
        ([(6, 0, 8)], "constant 6: its size is 8"),
        ([(3, 0, 0)], "its size is 0"),
        ([(3, 5, 4)], "4 bytes at offset 5 lie outside the data, which has 8"),
        ([(99, 2**32 - 1, 4)], "outside the data"),
        ([(3, 4, 2**64 - 1)], "outside the data"),
        ([(3, 0, 4), (3, 4, 4)], "an earlier entry has the same id"),
    ],
)
def test_a_wrong_entry_is_an_error(prepare, entries, message):
    with pytest.raises(LibraryError, match=message):
        prepare(TYPES).specialize(entries, bytes(8))


def test_constants_that_size_things_are_frozen_and_checked(prepare, listing):
    shader = prepare(SIZES)
    text = listing(shader.specialize(*pack_words({0: 32, 1: 40, 2: 3})))
    assert "Spec" not in text
    assert re.search(r"(%\d+) = OpConstant \S+ 43\n.*OpTypeArray \S+ \1\n", text, re.S)
    assert "SpecId 2" in listing(shader.specialize(*pack_words({1: 40})))
    for values, message in ({0: 0}, "workgroup is empty"), ({1: 0, 2: 0}, "0 elements"):
        with pytest.raises(LibraryError, match=message):
            shader.specialize(*pack_words(values))


def test_the_flags_hold_for_each_specialization(prepare, listing):
    def specialized(*flags):
        return listing(prepare(BINDINGS, *flags).specialize(*pack_words({0: 0})))

    assert not re.search("Binding 7|SpecId", specialized())
    assert "Binding 7" in specialized("--preserve-bindings")
    assert "SpecId 1" in specialized("--preserve-spec-constants")
    assert "OpName" in specialized()
    assert not re.search("OpName|Binding 7", specialized("--strip-debug"))
    assert "OpBranchConditional" in specialized("--disable=prune-branches,convert-ifs")


def test_a_function_that_chooses_by_its_argument_is_specialized_for_each_call(prepare, listing):
    arms = "".join(f"case {n}: r = sin(x * {n + 2}) + cos(x + {n + 2}); break;" for n in range(40))
    calls = " + ".join(f"pick(MODES >> {8 * n} & 255, values[{n}])" for n in range(4))
    shader = prepare(f"""#version 450
        layout(constant_id = 0) const uint MODES = 0;
        layout(binding = 0) buffer Data {{ float values[4]; }};
        float pick(uint mode, float x) {{ float r = 0; switch (mode) {{ {arms} }} return r; }}
        void main() {{ values[0] = {calls}; }}""")
    assert "OpFunctionCall" in listing(shader.optimized)
    text = listing(shader.specialize(*pack_words({0: 0xFF_25_10_03})))
    assert not re.search("OpFunctionCall|OpSwitch", text)
    assert re.findall(r"OpConstant \S+ (\d\d|5)\n", text) == ["5", "18", "39"]
    assert len(shader.specialize([], b"")) <= len(shader.optimized)


def test_a_module_that_cannot_be_specialized_is_refused_when_it_is_prepared(results):
    with pytest.raises(LibraryError, match="SPV_FUTURE_idea"):
        PreparedShader((results / "newer.spv").read_bytes())
    with pytest.raises(LibraryError, match="cut short"):
        PreparedShader((results / "input.spv").read_bytes()[:-4])


@pytest.mark.parametrize("seed", range(16))
def test_dead_arms_go_from_any_control_flow(seed, tool, listing, tmp_path):
    def build(values):
        return Case("paths.spvasm", random_control_flow(seed, values)).compile(tool, tmp_path)

    def results(binary):
        interpreter = Interpreter(listing(binary))
        return [interpreter.result(invocation) for invocation in range(16)]

    shader = PreparedShader(build([0] * 5).read_bytes(), ["--verify-each"])
    chooser = random.Random(seed)
    for _ in range(4):
        values = chooser.choices([0, 0, 1, 2, 3], k=5)
        specialized = shader.specialize(*pack_words(dict(enumerate(values))))
        assert results(specialized) == results(build(values).read_bytes())


def test_random_uber_shaders_compute_the_same(built, tool, tmp_path):
    built("bin/whittle-check")
    tool("glslc")
    assert find_variant_problems(range(12), ["--verify-each"], tmp_path, size=150) == {}


@pytest.fixture(scope="module")
def uber_shader(tool):
    """The benchmark's shader, and sets of values for it."""
    tool("glslc")
    binary, choices = compile_uber_shader()
    chooser = random.Random(1)
    return binary, [{key: chooser.randrange(n) for key, n in choices.items()} for _ in range(24)]


@pytest.mark.parametrize("level", ["-O", "-Os"])
def test_results_are_as_small_as_those_of_specialize(uber_shader, level):
    binary, variants = uber_shader
    flags = [level, "--strip-debug"]
    shader = PreparedShader(binary, flags)
    ours = [len(shader.specialize(*pack_words(values))) for values in variants]
    theirs = [
        len(library.specialize(binary, {str(k): str(v) for k, v in values.items()}, flags))
        for values in variants
    ]
    assert sum(ours) <= sum(theirs)


def test_threads_share_one_shader(uber_shader):
    binary, variants = uber_shader
    shader = PreparedShader(binary)
    expected = [shader.specialize(*pack_words(values)) for values in variants]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda values: shader.specialize(*pack_words(values)), variants * 20))
    assert found == expected * 20
    assert len(set(expected)) == len(variants)


def test_variants_of_the_uber_shader_draw_the_same(uber_shader, built, tmp_path):
    built("bin/whittle-check")
    binary, variants = uber_shader
    shader = PreparedShader(binary)
    before, after = tmp_path / "before", tmp_path / "after"
    before.mkdir()
    after.mkdir()
    for index, values in enumerate(variants[:3]):
        (before / f"{index}.spv").write_bytes(library.with_defaults(binary, values))
        (after / f"{index}.spv").write_bytes(shader.specialize(*pack_words(values)))
    results = compare_folders(before, after, "--default-spec-constants", "--rounds=4")
    assert {result.verdict for result in results.values()} == {"same"}, results
