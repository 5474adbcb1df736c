"""What the pipeline skips, times and leaves out."""

import random
import re

import pytest
from spirv_cases import Case

from harness.pass_lists import PASS_LISTS
from harness.random_shaders import compile_shaders

# It changes nothing in these shaders, but the pipeline cannot tell and forgets all that it knows.
FORGET = "--remove-dont-inline"
LOOKING_AHEAD = {
    "--eliminate-dead-code-aggressive",
    "--eliminate-local-single-block",
    "--inline-entry-points-exhaustive",
}
FLAGS = sorted({flag for flags in PASS_LISTS.values() for flag in flags})


@pytest.fixture(scope="module")
def shaders(tool, tmp_path_factory):
    tool("glslc")
    sources = tmp_path_factory.mktemp("sources")
    modules = tmp_path_factory.mktemp("modules")
    for size, seeds in ((10, range(4)), (120, range(4, 10))):
        for module in compile_shaders(seeds, sources, size):
            module.rename(modules / module.name)
    return modules


@pytest.fixture
def results(whittle, shaders, tmp_path_factory):
    def run(*flags):
        folder = tmp_path_factory.mktemp("results")
        done = whittle(*flags, shaders, "-o", folder)
        assert done.returncode == 0, done.stderr
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    return run


def random_list(seed):
    return ["--inline-entry-points-exhaustive", *random.Random(seed).choices(FLAGS, k=25)]


@pytest.mark.parametrize(
    "flags",
    [pytest.param(flags, id=name) for name, flags in PASS_LISTS.items()]
    + [pytest.param(random_list(seed), id=f"random-{seed}") for seed in range(5)],
)
def test_a_skipped_step_would_have_changed_nothing(flags, results):
    # A step that leaves work to a later one may order globals and phis in another way.
    apart = [
        word for flag in flags for word in ([flag, FORGET] if flag in LOOKING_AHEAD else [flag])
    ]
    remembering = results(FORGET, *apart, "--verify-each")
    forgetting = results(*(word for flag in flags for word in (FORGET, flag)))
    assert len(remembering) == 10
    assert [name for name in remembering if remembering[name] != forgetting[name]] == []


@pytest.mark.parametrize("name", PASS_LISTS)
def test_leaving_work_to_a_later_step_gives_no_more_code(name, results):
    # Together they may describe more values to a debugger.
    flags = [*PASS_LISTS[name], "--strip-debug", "--eliminate-dead-code-aggressive"]
    together = results(*flags, "--verify-each")
    apart = results(*(word for flag in flags for word in (FORGET, flag)))
    assert [shader for shader in together if len(together[shader]) > len(apart[shader])] == []


def stages(whittle, module, *flags):
    done = whittle(*flags, "--print-all", module, "-o", module.with_name("out.spv"))
    assert done.returncode == 0, done.stderr
    return re.findall(r"^; IR after (\S+)", done.stderr, re.MULTILINE)


def test_a_step_is_skipped_until_the_function_changes(whittle, tool, tmp_path):
    module = Case("a.comp", "void main() { int a = n; i[0] = a + 0; }\n").build(tool, tmp_path)
    simplify = "--simplify-instructions"
    assert stages(whittle, module, simplify, simplify, simplify).count("simplify") == 1
    assert stages(whittle, module, simplify, "--ssa-rewrite", simplify).count("simplify") == 3


def test_a_step_is_skipped_in_a_function_without_work_for_it(whittle, tool, tmp_path):
    module = Case("a.comp", "void main() { i[0] = n; }\n").build(tool, tmp_path)
    flags = ["--eliminate-dead-branches", "--ssa-rewrite", "--if-conversion", "--loop-unroll"]
    assert "simplify" not in stages(whittle, module, *flags)


def time_rows(whittle, module, *flags):
    report = whittle(*flags, "--time-report", module, "-o", module.with_suffix(".out")).stderr
    return {name: float(ms) for name, ms in re.findall(r"^  (\S+) +- +([\d.]+)", report, re.M)}


def test_the_time_report_has_a_row_for_each_transform(whittle, tool, tmp_path):
    tool("glslc")
    (module,) = compile_shaders([4], tmp_path, size=300)
    names = [line.split()[0] for line in whittle("--list-passes").stdout.splitlines()]
    rows = time_rows(whittle, module, "-O")
    assert list(rows) == [name for name in names if not name.endswith("-varyings")]
    assert all(rows[name] > 0 for name in ("promote", "algebra", "number-values", "inline"))
    assert "algebra" not in time_rows(whittle, module, "-O", "--disable=algebra")
    assert list(time_rows(whittle, module, "--ssa-rewrite")) == ["promote", "simplify-phis"]


def test_timing_leaves_the_result_alone(results):
    assert results("-O", "--time-report") == results("-O")


def getter_with_many_calls(steps):
    """Copies of the getter fold into one, which only inlining shows."""
    body = " + ".join(f"sin(x * {step}.5)" for step in range(steps))
    calls = " ".join(f"f[{slot}] = weight();" for slot in range(8))
    return f"float weight() {{ return {body}; }}\nvoid main() {{ {calls} }}\n"


@pytest.mark.parametrize("steps", [1, 4, 12])
def test_optimizing_for_size_is_never_larger_than_for_speed(steps, whittle, tool, tmp_path):
    module = Case("getter.comp", getter_with_many_calls(steps)).build(tool, tmp_path)
    size, speed = (whittle(flag, module, "-o", "-", text=False).stdout for flag in ("-Os", "-O"))
    assert 0 < len(size) <= len(speed)


@pytest.mark.parametrize("level", ["-O", "-Os"])
def test_stripping_gives_the_same_before_and_after_optimizing(level, whittle, tool, tmp_path):
    case = Case("described.comp", "// GLSLANG: -gVS\n" + getter_with_many_calls(3))
    module = case.build(tool, tmp_path)
    first, last = (
        whittle(*flags, module, "-o", "-", text=False).stdout
        for flags in (["--strip-debug", level], [level, "--strip-debug"])
    )
    assert first == last != b""
