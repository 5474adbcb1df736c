"""The single pass flags, whose cases are the files named *.flags.cases.

The last flag of a case is the one on show: without it the case must fail, unless its name starts
with "keeps_".
"""

import re
import shlex
from pathlib import Path

import pytest
from spirv_cases import Case, read_cases, run

from harness.pass_lists import PASS_LISTS

HERE = Path(__file__).parent
CASES = {path.name: read_cases(path) for path in sorted(HERE.rglob("*.flags.cases"))}
NOT_YET_VALID = CASES.pop("not_yet_valid.flags.cases")
VALID = [case for cases in CASES.values() for case in cases]

RICH = Case(
    "rich.comp",
    """
layout(constant_id = 1) const int A = 1;
layout(constant_id = 2) const uint B = 2u;
struct Pair { int first; float second; };
Pair kept;
int find(int wanted) { for (int a = 0; a < 8; ++a) if (i[a] > wanted) return a; return -1; }
void main() {
  kept = Pair(find(n), x);
  vec4 sum = vec4(0);
  [[unroll]] for (int a = 0; a < 3; ++a) sum.xy += table[a].zw;
  v[0] = kept.first > A ? sum : vec4(kept.second);
  u[0] = B;
}
""",
)


def without_last_flag(case):
    flags = case.field("FLAGS", "")
    return Case(case.name, case.text.replace(flags, shlex.join(shlex.split(flags)[:-1]), 1))


def pass_flags():
    table = (HERE.parents[1] / "src/spirv/passes.cpp").read_text()
    return set(re.findall(r'^ +\{"(--[\w-]+)",', table, re.M))


@pytest.fixture(scope="module")
def rich(tool, tmp_path_factory):
    return RICH.build(tool, tmp_path_factory.mktemp("rich"))


@pytest.mark.parametrize("case", VALID, ids=lambda case: case.name)
def test_flag_does_its_job(case, whittle, tool, assert_same, tmp_path):
    module = case.build(tool, tmp_path)
    assert not (problems := case.unmet(whittle, tool, module)), "\n".join(problems)
    assert_same(case, module, tmp_path / "out.spv")
    if not case.name.startswith("keeps_"):
        assert without_last_flag(case).unmet(whittle, tool, module)


@pytest.mark.parametrize("case", NOT_YET_VALID, ids=lambda case: case.name)
def test_flag_makes_a_module_valid(case, whittle, tool, tmp_path):
    module = case.compile(tool, tmp_path)
    with pytest.raises(AssertionError, match="error: "):
        run(tool("spirv-val"), "--target-env", case.environment, module)
    assert not (problems := case.unmet(whittle, tool, module)), "\n".join(problems)


@pytest.mark.parametrize("name", PASS_LISTS)
def test_list_of_another_project(name, rich, whittle, tool, built, tmp_path):
    output = tmp_path / "out.spv"
    done = whittle(*PASS_LISTS[name], rich, "-o", output)
    assert done.returncode == 0, done.stderr
    run(tool("spirv-val"), "--target-env", "vulkan1.1", output)
    run(built("bin/whittle-check"), rich, output)
    assert output.stat().st_size < rich.stat().st_size


@pytest.mark.parametrize(
    "flag",
    [
        "--loop-fission=0",
        "--loop-fusion=many",
        "--loop-unroll-partial=-2",
        "--scalar-replacement=1.5",
        "--reduce-load-size=-1",
        "--merge-return=1",
        "--switch-descriptorset=1",
        "--struct-packing=Knobs:tight",
        "--modify-maximal-reconvergence=keep",
        "--convert-to-sampled-image=0:",
        "--set-spec-const-default-value=1:2 1:3",
        "--set-spec-const-default-value=1 :2",
        "--eliminate-dead-output-stores=X1",
    ],
)
def test_bad_value_is_refused_before_any_file_is_read(flag, whittle, tmp_path):
    done = whittle(flag, tmp_path / "absent.spv", "-o", tmp_path / "out.spv")
    assert done.returncode != 0
    assert flag.partition("=")[0] in done.stderr


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--set-spec-const-default-value=1:1.5", "does not fit"),
        ("--set-spec-const-default-value=1:2147483648", "does not fit"),
        ("--set-spec-const-default-value=2:-1", "does not fit"),
        ("--specialize=MISSING=1", "no specialization constant"),
        ("--struct-packing=Missing:std140", "no struct"),
    ],
)
def test_value_that_does_not_fit_the_module_is_refused(flag, cause, rich, whittle, tmp_path):
    done = whittle(flag, rich, "-o", tmp_path / "out.spv")
    assert done.returncode != 0
    assert cause in done.stderr
    assert not (tmp_path / "out.spv").exists()


SIZE = "layout(constant_id = 0) const int N = 2;"
INSIDE_THE_LAST_ELEMENT = "layout(binding = 2) buffer B {{ {} s[N]; layout(offset = {}) int t; }};"
SECOND_ELEMENT = """OpDecorate %n SpecId 0
%n = OpSpecConstant %uint 2
%row = OpTypeArray %uint %n
%none = OpUndef %row
%second = OpCompositeExtract %uint %none 1
"""


@pytest.mark.parametrize(
    ("kind", "text", "value", "cause"),
    [
        ("comp", SIZE + "shared int s[N];", 0, "an array has 0 elements"),
        ("comp", SIZE + "shared int s[N - 1];", -1, "an array has -2 elements"),
        ("comp", SIZE + "layout(binding = 2) buffer B { int s[N], t; };", 3, "at offset 8"),
        (
            "comp",
            SIZE + "struct R { int s[N]; }; layout(binding = 2) buffer B { R r[2]; };",
            3,
            "the stride",
        ),
        ("comp", SIZE + INSIDE_THE_LAST_ELEMENT.format("vec4", 36), 3, "at offset 36"),
        ("comp", SIZE + INSIDE_THE_LAST_ELEMENT.format("mat2", 44), 3, "at offset 44"),
        ("comp", "#version 460\nlayout(local_size_x_id = 0) in;", 0, "workgroup is empty"),
        ("spvasm", SECOND_ELEMENT, 1, "OpCompositeExtract does not fit"),
    ],
)
def test_unusable_sizes_are_not_frozen(kind, text, value, cause, whittle, tool, tmp_path):
    main = "\nvoid main() {}" if kind == "comp" else ""
    module = Case(f"sized.{kind}", text + main).build(tool, tmp_path)
    fix = ["--freeze-spec-const", "--fold-spec-const-op-composite", module, "-o", tmp_path / "o"]
    assert whittle(*fix).returncode == 0
    done = whittle(f"--set-spec-const-default-value=0:{value}", *fix)
    assert done.returncode != 0
    assert cause in done.stderr


def test_reconvergence_makes_a_merge_of_a_block_where_paths_meet(whittle, tool, tmp_path):
    body = """OpSelectionMerge %join None
OpBranchConditional %c %then %else
%then = OpLabel
OpBranch %both
%else = OpLabel
OpBranch %both
%both = OpLabel
OpStore %at_u %u1
OpBranch %join
%join = OpLabel
"""
    module = Case("early.spvasm", body).build(tool, tmp_path)
    done = whittle("--modify-maximal-reconvergence=add", module, "-o", tmp_path / "out.spv")
    assert done.returncode == 0, done.stderr
    run(tool("spirv-val"), "--target-env", "vulkan1.1", tmp_path / "out.spv")
    assert "MaximallyReconvergesKHR" in run(tool("spirv-dis"), tmp_path / "out.spv")


def test_upgrade_raises_the_version_unless_the_environment_forbids(compile_glsl, whittle, tool):
    module = compile_glsl("#version 450\nvoid main() {}")
    done = whittle("--upgrade-memory-model", "--target-env=vulkan1.0", module, "-o", module)
    assert done.returncode != 0
    assert "need SPIR-V 1.3" in done.stderr
    assert whittle("--upgrade-memory-model", module, "-o", module).returncode == 0
    run(tool("spirv-val"), "--target-env", "vulkan1.1", module)


def test_values_may_be_parted_by_any_blanks(rich, whittle):
    def output(values):
        done = whittle(f"--set-spec-const-default-value={values}", rich, "-o", "-", text=False)
        assert done.returncode == 0
        return done.stdout

    assert output(" 1:5\r\n\t2:6\r\n") == output("1:5 2:6") != output("1:5")


def test_specializing_comes_first_and_alone_optimizes(rich, whittle):
    def output(*flags):
        done = whittle(*flags, rich, "-o", "-", text=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    fixed = "--specialize=A=3"
    assert output(fixed) == output(fixed, "-O") == output("-O", fixed) != output("-O")
    assert len(output("--strip-debug", fixed)) > len(output(fixed, "--strip-debug", "-O"))


def test_canonical_ids_agree_between_modules(rich, whittle, tool, tmp_path):
    def declarations(module):
        output = tmp_path / "out.spv"
        assert whittle("--canonicalize-ids", module, "-o", output).returncode == 0
        text = run(tool("spirv-dis"), "--raw-id", "--no-indent", output)
        return set(re.findall(r"^.*OpType(?:Int|Float|Matrix).*$", text, re.M))

    small = Case("small.comp", "void main() { m[0].x = x; }").build(tool, tmp_path)
    assert declarations(small) == declarations(rich) != set()


def test_each_flag_has_a_case_and_a_row_in_the_manual():
    shown = " ".join(case.field("FLAGS", "") for case in [*VALID, *NOT_YET_VALID])
    manual = (HERE.parents[1] / "docs/flags.md").read_text()
    assert pass_flags() <= set(re.findall(r"--[\w-]+", shown))
    assert pass_flags() == set(re.findall(r"^\| `(--[\w-]+)", manual, re.M))


def test_each_flag_of_the_peer_is_known(whittle, tool):
    theirs = re.findall(r"^  (--[\w-]+)", run(tool("spirv-opt"), "--help"), re.M)
    assert set(theirs) <= set(re.findall(r"--[\w-]+", whittle("--list-flags").stdout))
