"""What `build` makes is what swiftc makes under the same flags."""

import subprocess

import pytest

CHECKS = """
func note(_ name: String) -> Bool { print(name); return true }
func first<T>(_ all: [T]) -> T { assert(note("generic")); return all[0] }
@inline(never) func impossible() { assertionFailure("debug only") }
assert(note("assert"))
precondition(note("precondition"))
if CommandLine.argc == 2 { impossible() }
if CommandLine.argc == 3 { preconditionFailure("the message") }
print(first([1]))
"""

LIBRARY = """
open class Door {
  public init() {}
  open func go(left: Int) -> Int { 1 }
  open func go(right: Int) -> Int { 2 }
}
public enum Geometry {
  public class Counter { public init() {}; public func next() -> Int { 3 } }
}
class Service { func fetch() -> Int { 0 }; func run() -> Int { fetch() } }
public func make(_ value: Int = 5) -> some CustomStringConvertible { value }
"""

CLIENT = """
@testable import Lib
class Mock: Service { override func fetch() -> Int { 4 } }
print(Door().go(left: 0), Door().go(right: 0), Geometry.Counter().next(), Mock().run(), make())
"""


@pytest.fixture
def build(sil, tool, tmp_path):
    """build(text, flags...) makes `out` of `a.swift`, and gives the finished process."""
    tool("swiftc")

    def run(text, *flags, output="out", module="main"):
        (tmp_path / "a.swift").write_text(text)
        passed_on = [f"--swiftc-flag={flag}" for flag in flags]
        return sil(
            "build", "--module-name", module, *passed_on, "a.swift", "-o", output, cwd=tmp_path
        )

    return run


def run(*command, **options):
    environment = {"SWIFT_BACKTRACE": "enable=no"}
    return subprocess.run(
        command, check=False, capture_output=True, text=True, env=environment, **options
    )


def test_optimized_program_has_preconditions_but_no_assertions(build, tmp_path):
    assert build(CHECKS, "-O").stderr == ""
    assert run(tmp_path / "out", "a").stdout == "precondition\n1\n"
    failed = run(tmp_path / "out", "a", "b")
    assert failed.returncode < 0 and "the message" not in failed.stderr


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ([], "assert precondition"),
        (["-Osize"], "precondition"),
        (["-Ounchecked"], ""),
        (["-O", "-Onone"], "assert precondition"),
        (["-assert-config", "Debug", "-O"], "assert precondition"),
        (["-Xcc", "-O"], "assert precondition"),
        (["@flags.txt"], "precondition"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_emitted_checks_are_those_of_the_level(flags, kept, sil, tool, tmp_path):
    tool("swiftc")
    (tmp_path / "flags.txt").write_bytes(b'-DFAST "-O"\r\n// -Onone\r\n')
    (tmp_path / "a.swift").write_text(
        "func f(_ x: Int) { assert(x != 111); precondition(x != 222) }\n"
    )
    passed_on = [f"--swiftc-flag={flag}" for flag in flags]
    text = sil("emit", *passed_on, "a.swift", cwd=tmp_path).stdout
    body = text.split("@$s4main1fyySiF :")[1].split("\n}")[0]
    assert ("Int64, 111" in body) == ("assert" in kept)
    assert ("Int64, 222" in body) == ("precondition" in kept)


def test_library_and_its_module_serve_a_client(build, tool, tmp_path):
    flags = ["-enable-testing", "-emit-library", "-emit-module"]
    result = build(LIBRARY, *flags, output="libLib.so", module="Lib")
    assert result.returncode == 0
    assert "-emit-library asks for something other than a program" in result.stderr
    (tmp_path / "client.swift").write_text(CLIENT)
    link = ["-I.", "-L.", "-lLib", "-Xlinker", f"-rpath={tmp_path}"]
    subprocess.run([tool("swiftc"), "client.swift", *link], check=True, cwd=tmp_path)
    assert run(tmp_path / "client").stdout == "1 2 3 4 5\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-c"], "-c asks for"),
        (["-emit-module-path", "main.swiftmodule"], "-emit-module-path asks for"),
        (["-Xlinker", "--export-dynamic"], "--export-dynamic lets other modules"),
        (["-Xclang-linker", "-Wl,-O1,-E"], "-E lets other modules"),
        (["-profile-generate"], "-profile-generate counts"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_other_products_are_left_to_swiftc(flags, cause, build, tmp_path):
    result = build("func f() { let unused = 1 }\n", *flags, module="App")
    assert result.returncode == 0, result.stderr
    assert cause in result.stderr
    assert result.stderr.count("a.swift:1:16: warning:") == 1
    assert (tmp_path / "out").exists()


def test_module_whose_entry_point_is_elsewhere_is_left_to_swiftc(build, tool, tmp_path):
    (tmp_path / "start.c").write_text("int start(void); int main(void) { return start(); }\n")
    subprocess.run([tool("cc"), "-c", "start.c"], check=True, cwd=tmp_path)
    text = '@_cdecl("start") public func start() -> Int32 { 7 }\n'
    result = build(text, "-parse-as-library", "-Xlinker", "start.o")
    assert "this module has no entry point" in result.stderr
    assert run(tmp_path / "out").returncode == 7


def test_library_with_derivatives_is_refused(build, tmp_path):
    (tmp_path / "out").write_text("earlier")
    text = "internal import WhittleDiff\n"
    text += "public func slope(_ x: Double) -> Double { gradient(at: x) { $0 * $0 } }\n"
    result = build(text, "-emit-library", module="Lib")
    assert result.returncode == 1
    assert "swiftc alone cannot build" in result.stderr
    assert (tmp_path / "out").read_text() == "earlier"


def test_response_files_that_name_each_other_are_an_error(build, tmp_path):
    (tmp_path / "flags.txt").write_text("@flags.txt\n")
    result = build("", "@flags.txt")
    assert (result.returncode, result.stderr) == (
        1,
        "error: @flags.txt: response files name each other\n",
    )
