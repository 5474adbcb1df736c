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
public func dashes(_ n: Int) -> String {
  var text = ""
  for _ in 0..<n { text = text + "-" }
  return text
}
"""

CLIENT = """
@testable import Lib
class Mock: Service { override func fetch() -> Int { 4 } }
print(Door().go(left: 0), Door().go(right: 0), Geometry.Counter().next(), Mock().run(), make())
print(dashes(3))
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
    flags = ["-O", "-enable-testing", "-emit-library", "-emit-module"]
    result = build(LIBRARY, *flags, output="libLib.so", module="Lib")
    assert result.returncode == 0
    assert "Lib: replaced 1 of" in result.stdout
    (tmp_path / "client.swift").write_text(CLIENT)
    link = ["-I.", "-L.", "-lLib", "-Xlinker", f"-rpath={tmp_path}"]
    subprocess.run([tool("swiftc"), "client.swift", *link], check=True, cwd=tmp_path)
    assert run(tmp_path / "client").stdout == "1 2 3 4 5\n---\n"


@pytest.mark.parametrize(
    ("flags", "summary"),
    [
        (["-c"], "replaced 1 of"),
        (["-S"], "replaced 1 of"),
        (["-emit-module-path", "App.swiftmodule"], "replaced no function: the flags ask for no"),
        (["-Xclang-linker", "-Wl,-O1,-E"], "replaced 1 of"),
        (["-static-stdlib"], "replaced 1 of"),
        (["-profile-generate"], "replaced no function: -profile-generate counts"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_other_products_are_made(flags, summary, build, tmp_path):
    text = 'func f() { let unused = 1 }\npublic func g(_ n: Int) -> String {\n  var text = ""\n'
    result = build(
        text + '  for _ in 0..<n { text = text + "-" }\n  return text\n}\n', *flags, module="App"
    )
    assert result.returncode == 0, result.stderr
    assert summary in result.stdout
    assert result.stderr.count("a.swift:1:16: warning:") == 1
    assert (tmp_path / "out").exists()


def test_module_whose_entry_point_is_elsewhere_is_built(build, tool, tmp_path):
    (tmp_path / "start.c").write_text("int start(void); int main(void) { return start(); }\n")
    subprocess.run([tool("cc"), "-c", "start.c"], check=True, cwd=tmp_path)
    text = '@_cdecl("start") public func start() -> Int32 { 7 }\n'
    assert build(text, "-parse-as-library", "-Xlinker", "start.o").returncode == 0
    assert run(tmp_path / "out").returncode == 7


def test_library_may_have_derivatives(build, tool, tmp_path):
    text = "@_implementationOnly import WhittleDiff\n"
    text += "public func slope(_ x: Double) -> Double { gradient(at: x) { $0 * $0 } }\n"
    result = build(text, "-O", "-emit-library", "-emit-module", output="libLib.so", module="Lib")
    assert result.returncode == 0, result.stderr
    (tmp_path / "client.swift").write_text("import Lib\nprint(slope(3))\n")
    link = ["-O", "-I.", "-L.", "-lLib", "-Xlinker", f"-rpath={tmp_path}"]
    subprocess.run([tool("swiftc"), "client.swift", *link], check=True, cwd=tmp_path)
    assert run(tmp_path / "client").stdout == "6.0\n"


def test_response_files_that_name_each_other_are_an_error(build, tmp_path):
    (tmp_path / "flags.txt").write_text("@flags.txt\n")
    result = build("", "@flags.txt")
    assert (result.returncode, result.stderr) == (
        1,
        "error: @flags.txt: response files name each other\n",
    )
