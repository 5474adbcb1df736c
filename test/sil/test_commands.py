"""The subcommands that run swiftc."""

import json
import signal

import pytest

SOURCE = """final class Item {}
final class Shelf {
  var items: [Item] = []
}
func fill(_ shelf: Shelf, with item: Item) {
  for _ in 0..<3 {
    shelf.items.append(item)
  }
}
func same(_ item: Item) -> Item { item }
func look(_ item: Item) -> Bool {
  let alias = item
  return alias === item
}
"""


def test_copies_gives_line_depth_and_reason(sil, write):
    source = write("a shelf.swift", SOURCE)
    report = json.loads(sil("copies", "--json", source).stdout)
    found = {(copy["line"], copy["loop_depth"], copy["reason"]) for copy in report["copies"]}
    assert {(7, 1, "stored"), (10, 0, "returned")} <= found
    assert not [line for line, _, _ in found if line == 12]
    assert report["count"] == len(report["copies"])

    within = sil("copies", "--budget", str(report["count"]), source)
    assert within.returncode == 0
    assert (
        f"{source}:10:35: copy of Item in same(_:), loop depth 0: it is returned" in within.stdout
    )
    over = sil("copies", "--budget", str(report["count"] - 1), source)
    assert over.returncode == 1
    assert "exceed the budget" in over.stderr


def test_copy_of_a_static_array_is_not_called_borrowed(sil, write):
    report = sil("copies", write("a.swift", "func primes() -> [Int] { [2, 3] }\n")).stdout
    assert "it is returned at line 1, and the original is a constant" in report


def test_builds_several_files_with_a_c_library(write, prints_the_same):
    private = "private let rate = {}\nprivate func own() -> Int {{ rate }}\n"
    root = "import Glibc\nfunc root() -> Double { cbrt(Double(own())) }\n"
    main = write("main.swift", private.format(3) + "print(root(), own())\n")
    assert prints_the_same(main, write("root.swift", root + private.format(8))) == "2.0 3\n"


def test_value_sets_fold_what_plain_constants_miss(sil, write):
    source = "func pick(_ flag: Bool) -> Int {\n  let x = flag ? 40 : 10\n"
    source += "  if x > 20 { return 111 }\n  return x > 5 ? 222 : 333\n}\n"
    emitted = sil("emit", write("a.swift", source)).stdout
    optimized = sil("opt", "-O", "-", input=emitted).stdout
    for literal, stays in (("111", True), ("222", True), ("333", False)):
        assert f"Int64, {literal}" in emitted
        assert (f"Int64, {literal}" in optimized) == stays


def test_raw_sil_is_read_and_kept(sil, write):
    text = sil("emit", "--raw", write("a.swift", SOURCE)).stdout
    assert text.startswith("sil_stage raw")
    assert sil("opt", "-", input=text).stdout == text
    assert "needs 'sil_stage canonical'" in sil("opt", "--cse", "-", input=text).stderr


def test_closures_and_metatypes_pass_through_generic_code(write, prints_the_same):
    source = "let steps: [(Int) -> Int] = [{ $0 + 1 }]\nlet kinds: [Any.Type] = [Int.self]\n"
    source += 'print(steps.map { $0(1) }, kinds.map { "\\($0)" })\n'
    flags = ["-swift-version", "6", "-warnings-as-errors"]
    assert prints_the_same(write("a.swift", source), flags=flags) == '[2] ["Int"]\n'


def test_swift_errors_are_passed_on_and_keep_the_output(sil, write):
    output = write("program", "before")
    result = sil("build", write("a.swift", "let x: Int = nil\n"), "-o", output)
    assert result.returncode == 1
    assert "a.swift:1:14: error:" in result.stderr
    assert output.read_text() == "before"


@pytest.mark.parametrize("command", ["emit", "build"])
@pytest.mark.parametrize("name", ["a.swift", "link"])
def test_output_may_not_replace_a_source(sil, tmp_path, command, name):
    source = tmp_path / "a.swift"
    source.write_text("print(1)\n")
    (tmp_path / "link").symlink_to(source)
    done = sil(command, source, "-o", tmp_path / name)
    assert done.returncode == 1
    assert "would replace the source" in done.stderr
    assert source.read_text() == "print(1)\n"


def test_build_keeps_a_read_only_output(sil, tmp_path):
    source, output = tmp_path / "a.swift", tmp_path / "out"
    source.write_text("print(1)\n")
    output.write_text("old")
    output.chmod(0o444)
    done = sil("build", source, "-o", output)
    assert done.returncode == 1
    assert "it is read-only" in done.stderr
    assert output.read_text() == "old"


def test_failed_link_keeps_the_output(sil, write):
    output = write("program", "before")
    done = sil("build", write("a.swift", '@_silgen_name("absent") func f()\nf()\n'), "-o", output)
    assert done.returncode == 1
    assert "absent" in done.stderr
    assert output.read_text() == "before"


def test_says_so_without_swiftc(sil, tmp_path):
    (tmp_path / "a.swift").write_text("")
    result = sil("emit", tmp_path / "a.swift", env={"PATH": str(tmp_path)})
    assert result.returncode == 1
    assert "needs swiftc" in result.stderr


def test_a_failure_of_swiftc_is_reported_whole_even_if_the_caller_ignores_children(sil, tmp_path):
    # Like the real driver, it has several processes that write to one stream.
    swiftc = tmp_path / "swiftc"
    swiftc.write_text(
        "#!/bin/sh\n"
        "say() { i=0; while [ $i -lt 2000 ]; do echo $1 >&2; i=$((i + 1)); done; }\n"
        "say left & say right; wait; exit 1\n"
    )
    swiftc.chmod(0o755)
    (tmp_path / "a.swift").write_text("")
    result = sil(
        "emit",
        tmp_path / "a.swift",
        env={"PATH": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
    )
    assert result.returncode == 1
    assert "swiftc failed" in result.stderr
    assert (result.stderr.count("left\n"), result.stderr.count("right\n")) == (2000, 2000)


def test_builds_with_types_that_cannot_escape(write, prints_the_same):
    source = "func last(_ all: [Int]) -> Int {\n  let span = all.span\n  return span[1]\n}\n"
    assert prints_the_same(write("a.swift", source + "print(last([1, 2]))\n")) == "2\n"


def test_local_type_may_have_a_lazy_property(write, prints_the_same):
    source = "func run() {\n  struct Local { lazy var late = 7 }\n"
    source += "  var local = Local()\n  print(local.late)\n}\nrun()\n"
    assert prints_the_same(write("a.swift", source)) == "7\n"


def test_raw_identifiers_with_one_start_stay_apart(write, prints_the_same):
    source = "enum Mood { case `not bad`, `not good`, fine }\nfunc run() {\n"
    source += '  switch Mood.`not good` { case .`not bad`: print("bad"); default: print("good") }\n'
    assert prints_the_same(write("a.swift", source + "}\nrun()\n")) == "good\n"
