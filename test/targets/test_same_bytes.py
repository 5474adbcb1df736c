"""Another compiler, system or processor gives the bytes and messages of the reference build."""

import random
import shlex
import shutil
import subprocess
from collections import defaultdict

import pytest
from hlsl_frames import hlsl_source
from spirv_cases import Case, read_cases

from devtool.paths import ROOT
from harness.pass_lists import PASS_LISTS
from harness.pipelines import compile_pipelines
from harness.random_shaders import compile_shaders
from harness.sameness import differences, run_batch

pytestmark = [pytest.mark.other_build, pytest.mark.not_on("macos-arm64")]

ONE_ARGUMENT = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log exp2 log2"
OF_DOUBLES = ["sqrt({0})", "fma({0}, {1}, {2})", "mod({0}, {1})", "smoothstep(0, {0}, {1})"]
OF_DOUBLES += ["dot(dvec2({0}, {1}), dvec2({2}, {0}))", "distance(dvec2({0}, {1}), dvec2({2}))"]


@pytest.fixture
def compare(request, program):
    def run(folder, flags):
        wanted = run_batch([request.config.getoption("--reference")], folder, flags)
        found = differences(wanted, run_batch(program, folder, flags))
        assert not found, "\n".join([shlex.join(flags), *found])
        return wanted

    return run


@pytest.fixture(scope="module")
def random_shaders(tool, tmp_path_factory):
    tool("glslc")
    folder = tmp_path_factory.mktemp("random")
    compile_shaders(range(12), folder)
    return folder


@pytest.mark.parametrize("name", ["-O", "-Os", "--legalize-hlsl", *PASS_LISTS])
def test_random_shaders(compare, random_shaders, name):
    assert len(compare(random_shaders, PASS_LISTS.get(name, [name])).outputs) == 12


@pytest.mark.parametrize(
    "path", sorted((ROOT / "test/spirv").rglob("*.cases")), ids=lambda path: path.stem
)
def test_each_case_under_its_own_flags(compare, tool, tmp_path, path):
    folders = defaultdict(lambda: tmp_path / str(len(folders)))
    for number, case in enumerate(read_cases(path)):
        if path.parent.name == "kernels":
            case.text += "; ENV: spv1.3\n"
        if case.name.endswith(".hlsl"):
            head = "// GLSLANG: -D -e main\n// FLAGS: --legalize-hlsl\n// no #version\n"
            case = Case(f"shader.{path.stem[:4]}", head + hlsl_source(path.stem, case.text))
        folder = folders[case.environment, case.field("FLAGS", "-O")]
        folder.mkdir(exist_ok=True)
        shutil.move(case.compile(tool, tmp_path), folder / f"{number}.spv")
    for (environment, flags), folder in folders.items():
        assert compare(folder, [f"--target-env={environment}", *shlex.split(flags)]).outputs


def test_random_pipelines(request, program, tool, tmp_path):
    tool("glslc")
    for pipeline in compile_pipelines(range(12), tmp_path):
        results = []
        for words in [request.config.getoption("--reference")], program:
            folder = tmp_path / f"out{len(results)}"
            names = [stage.name for stage in pipeline.stages]
            command = [*words, "pipeline", "--pack-varyings", *names, "-o", folder.name]
            subprocess.run(command, cwd=tmp_path, check=True)
            results.append([path.read_bytes() for path in pipeline.stages_in(folder)])
        assert results[0] == results[1], pipeline.name


def test_folded_floats(compare, tool, tmp_path):
    forms = [(f"{name}({{0}})", "float") for name in ONE_ARGUMENT.split()]
    forms += [("pow({0}, {1})", "float"), ("atan({0}, {1})", "float")]
    forms += [(form, "double") for form in OF_DOUBLES]
    generator = random.Random(0)
    lines = []
    for form, kind in forms * 60:
        # Through variables, or else glslang would fold it.
        values = [generator.uniform(0, generator.choice([1, 1, 30])) for _ in range(3)]
        start = "".join(f"{kind} v{i} = {kind}({value}LF); " for i, value in enumerate(values))
        lines.append(f"{{ {start}all[{len(lines)}] = {form.format('v0', 'v1', 'v2')}; }}\n")
    head = "#version 450\nlayout(binding = 0) buffer B { double all[]; };\nvoid main() {\n"
    module = Case("a.comp", head + "".join(lines) + "}").compile(tool, tmp_path)
    assert len(compare(tmp_path, ["-O"]).outputs[module.name]) < module.stat().st_size / 2


def test_numbers_that_are_read_and_printed(compare, tool, tmp_path):
    text = "layout(constant_id = 0) const double D = 1;\nvoid main() { f[0] = float(D * x); }"
    Case("a.comp", text).compile(tool, tmp_path)
    for number in "0.1", "1e23", "9007199254740993", "0x1.8p-1030", "2.2250738585072011e-308":
        assert compare(tmp_path, [f"--specialize=0={number}", "--print-all"]).outputs
