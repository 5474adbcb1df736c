"""The plug-in as opt, clang and the linker see it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SWITCH_HOLE = HERE / "programs" / "fold_switch_hole.c"


def choice_among(count):
    """A function that compares one of `count` even numbers with 1."""
    lines = ["define i1 @f(i32 %x) {", f"%small = urem i32 %x, {count}"]
    lines += ["%even = mul i32 %small, 2", "%odd = icmp eq i32 %even, 1", "ret i1 %odd", "}"]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("passes", "count", "folds"),
    [
        ("whittle-values", 6, True),
        ("whittle-values", 7, False),
        ("whittle-values<max=8>", 7, True),
        ("whittle-values<max=2>", 2, False),
        ("whittle-values<max=1>", 2, False),
        ("whittle-values<max=1024;no-versioning>", 1000, True),
    ],
)
def test_a_set_becomes_anything_at_the_threshold(opt, passes, count, folds):
    assert ("ret i1 false" in opt(passes, input=choice_among(count)).stdout) == folds


def test_the_printer_takes_a_threshold(opt):
    printed = opt("print<whittle-values<max=9>>", input=choice_among(8)).stderr
    assert "%even = {0, 2, 4, 6, 8, 10, 12, 14}" in printed


@pytest.mark.parametrize("option", ["max=0", "max=-1", "max=", "max=x", "max=1025", "fast"])
def test_a_bad_option_is_named(opt, option):
    message = opt(f"whittle-values<{option}>", input="", status=1).stderr
    assert f"'{option.removeprefix('max=')}'" in message


def test_the_printed_pipeline_reads_back(opt):
    options = "max=3;no-versioning;always-promote;after-inlining;before-link"
    passes = f"whittle-values<{options}>,print<whittle-values<max=4>>"
    assert passes in opt(passes, "-print-pipeline-passes", input="").stdout


def test_versioning_can_be_switched_off(opt):
    file = HERE / "files" / "versioning.ll"
    assert ".version" not in opt("whittle-values<no-versioning>", file).stdout


def test_after_the_inliner_no_chain_counts_on_it(opt):
    file = HERE / "files" / "promotion_costs.ll"
    assert "call i32 @first(" not in opt("whittle-values<after-inlining>", file).stdout


@pytest.mark.parametrize(("argument", "pays"), [("2", True), ("%mode", False)])
def test_choosing_among_versions_counts_as_growth(opt, argument, pays):
    calls = f"call void @tested_in_a_loop(i32 {argument}, i32 %n)\n" * 50
    code = (HERE / "files" / "versioning.ll").read_text()
    code += f"""
        define void @busy(i1 %c, i32 %n) {{
          %mode = select i1 %c, i32 0, i32 2
          {calls}
          ret void
        }}
    """
    assert (".version" in opt("whittle-values", input=code).stdout) == pays


@pytest.mark.parametrize(("ending", "pays"), [("ret void", True), ("unreachable", False)])
def test_a_function_on_the_way_to_an_abort_gets_no_versions(opt, ending, pays):
    code = (HERE / "files" / "versioning.ll").read_text().partition("define void @caller")[0]
    code += f"""
        define void @caller(i1 %fails, i32 %n) {{
          br i1 %fails, label %report, label %done
        report:
          call void @tested_in_a_loop(i32 0, i32 %n)
          call void @tested_in_a_loop(i32 2, i32 %n)
          {ending}
        done:
          ret void
        }}
    """
    assert (".version" in opt("whittle-values", input=code).stdout) == pays


@pytest.mark.parametrize(
    ("file", "remark"),
    [
        ("potential_values", "icmp is always false"),
        ("switches", "switch never takes 2 of its 4 edges"),
        ("indirect_calls", "indirect call can only go to north or south"),
        ("promotion_costs", "can only go to far or farther, but comparing would not pay"),
        ("promotion_profiles", "it stays for all but the first 1"),
        ("versioning", "tested_in_a_loop gets a version for each of 2 values of argument 1"),
        ("versioning", "tested_once is not worth a version"),
    ],
)
def test_remarks(opt, file, remark):
    flags = ["-pass-remarks=whittle-values", "-pass-remarks-missed=whittle-values"]
    assert remark in opt("whittle-values", *flags, HERE / "files" / f"{file}.ll").stderr


def test_only_the_analyses_of_changed_code_are_dropped(opt):
    code = """
        define i8 @untouched(i8 %x) { ret i8 %x }
        define i8 @folded() { %x = add i8 1, 2  ret i8 %x }
        define i8 @pruned() { br i1 true, label %a, label %b  a: ret i8 1  b: ret i8 2 }
    """
    passes = "function(require<domtree>,require<demanded-bits>),whittle-values"
    log = opt(passes, "-debug-pass-manager", input=code).stderr
    dropped = {line.split(": ")[1] for line in log.splitlines() if line.startswith("Invalidating")}
    assert {"DominatorTreeAnalysis on pruned", "DemandedBitsAnalysis on folded"} <= dropped
    assert "DominatorTreeAnalysis on folded" not in dropped
    assert not [entry for entry in dropped if "untouched" in entry]


@pytest.mark.parametrize(
    ("flags", "folds"),
    [
        (["-O0"], False),
        (["-O1"], True),
        (["-O2", "-g"], True),
        (["-Os"], True),
        (["-O2", "-mllvm", "-whittle-values-max=1"], False),
    ],
)
def test_clang_runs_it_when_it_optimizes(llvm, plugin, flags, folds):
    result = llvm("clang", *flags, f"-fpass-plugin={plugin}", "-S", "-o-", SWITCH_HOLE)
    assert ("should_be_gone" not in result.stdout) == folds


def test_under_lto_sets_cross_files(llvm, tool, plugin, tmp_path):
    (tmp_path / "act.c").write_text("""
        void should_be_gone(void);
        volatile int in = 1;
        __attribute__((noinline)) int act(int k) { if (k == 5) should_be_gone(); return k * in; }
    """)
    (tmp_path / "main.c").write_text("int act(int); int main(void) { return act(1) + act(9); }")
    link = ["-O2", "-flto", f"--ld-path={tool('ld.lld-22')}", "act.c", "main.c"]
    assert "should_be_gone" in llvm("clang", *link, cwd=tmp_path, status=1).stderr
    llvm("clang", *link, f"-Wl,--load-pass-plugin={plugin}", cwd=tmp_path)
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 10


@pytest.fixture
def link_eight_values(llvm, tool, plugin, tmp_path):
    """Links a program with a call that only a set of eight, passed between files, rules out."""
    (tmp_path / "act.c").write_text("""
        void should_be_gone(void);
        __attribute__((noinline)) int act(int k) { if (k == 5) should_be_gone(); return k; }
    """)
    (tmp_path / "main.c").write_text("""
        int act(int);
        int main(int count, char** words) { return act((count & 7) * 3); }
    """)
    flags = ["-O2", "-flto", f"--ld-path={tool('ld.lld-22')}", f"-fpass-plugin={plugin}"]
    flags += [f"-Wl,--load-pass-plugin={plugin}", "act.c", "main.c"]
    return lambda *more, status=0: llvm("clang", *flags, *more, cwd=tmp_path, status=status).stderr


def linker_threshold(plugin, value):
    return f"-Wl,-mllvm,-load={plugin},-mllvm,-whittle-values-max={value}"


def test_the_threshold_of_the_compilation_holds_at_the_link(link_eight_values):
    assert "should_be_gone" in link_eight_values(status=1)
    link_eight_values("-mllvm", "-whittle-values-max=9")


def test_a_threshold_given_to_the_linker_prevails(link_eight_values, plugin):
    link_eight_values("-mllvm", "-whittle-values-max=2", linker_threshold(plugin, 9))


def test_the_linker_names_a_bad_threshold(link_eight_values, plugin):
    assert "from 1 to 1024, not 'x'" in link_eight_values(linker_threshold(plugin, "x"), status=1)


def test_of_two_thresholds_the_link_takes_the_larger(llvm, opt, tmp_path):
    files = {tmp_path / "9.ll": choice_among(8), tmp_path / "2.ll": ""}
    for file, code in files.items():
        opt(f"whittle-values<max={file.stem};before-link>", "-o", file, input=code)
    assert '!"whittle-values-max", i32 9' in llvm("llvm-link", "-S", *files).stdout


def test_thin_lto_learns_nothing_across_files(link_eight_values):
    flags = ["-flto=thin", "-mllvm", "-whittle-values-max=9"]
    assert "should_be_gone" in link_eight_values(*flags, status=1)


def test_thin_lto_runs_it(opt):
    assert "whittle-values<" in opt("thinlto<O2>", "-print-pipeline-passes", input="").stdout


def test_a_long_chain_of_calls_needs_no_stack(opt):
    links = [
        f"define internal i8 @f{n}(i8 %x) {{ %r = call i8 @f{n + 1}(i8 %x)  ret i8 %r }}"
        for n in range(20_000)
    ]
    links += [f"define internal i8 @f{len(links)}(i8 %x) {{ ret i8 %x }}"]
    links += ["define i8 @main() { %r = call i8 @f0(i8 7)  %s = add i8 %r, 1  ret i8 %s }"]
    assert "ret i8 8" in opt("whittle-values", input="\n".join(links)).stdout


def test_it_needs_no_typeinfo_of_llvm(llvm, plugin):
    """An LLVM that was built without RTTI, as rustc's is, has none."""
    assert "typeinfo for llvm::" not in llvm("llvm-nm", "-DCu", plugin).stdout


def test_rustc_runs_it(plugin):
    rustc = shutil.which("rustc")
    if not rustc or "LLVM version: 22." not in subprocess.check_output([rustc, "-vV"], text=True):
        pytest.skip("it needs a rustc that has LLVM 22")
    source = """
        extern "C" { fn should_be_gone(); }
        #[inline(never)]
        fn act(k: u32) -> u32 {
            if k == 5 { unsafe { should_be_gone() } }
            std::hint::black_box(k)
        }
        fn main() { std::process::exit((act(1) + act(4) + act(9)) as i32) }
    """
    command = [rustc, "-O", "--emit=llvm-ir=-", "-"]
    options = {"input": source, "text": True, "env": os.environ | {"RUSTC_BOOTSTRAP": "1"}}
    assert "should_be_gone" in subprocess.check_output(command, **options)
    command += [f"-Zllvm-plugins={plugin}"]
    assert "should_be_gone" not in subprocess.check_output(command, **options)
