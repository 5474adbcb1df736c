"""`build` puts single functions into what swiftc makes of the sources."""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent

GROW = """func grow(_ n: Int) -> String {
  var text = ""
  for _ in 0..<n { text = text + "ab" }
  return text
}
"""


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


def functions_under(summary, heading):
    """The names that a verbose summary lists below the line that has `heading`."""
    lines = re.search(re.escape(heading) + r".*\n((?:    .*\n)*)", summary)[1]
    return set(re.findall(r"^    ([^(\s<]+)", lines, re.MULTILINE))


@pytest.fixture
def build(sil, tool, tmp_path):
    """build(source, options...) gives the verbose summary, and what the program prints."""
    tool("swiftc")

    def run(source, *options):
        result = sil("build", "--verify-each", "-v", *options, source, "-o", tmp_path / "a")
        assert result.returncode == 0, result.stderr
        return result.stdout, output_of(tmp_path / "a")

    return run


@pytest.mark.parametrize("options", [[], ["-O"]], ids=["Onone", "O"])
def test_functions_that_swiftc_would_misread_are_left_with_their_causes(options, build):
    summary, output = build(HERE / "misread.swift", *options)
    assert output == "01 11 22\nSwift.MirrorSwift.Mirror 88 gg\n"
    assert "repeatPlain" in functions_under(summary, "replaced")
    assert functions_under(summary, "takes a method in its SIL for another") == {
        "repeatOverload",
        "repeatAwaitedOverload",
        "repeatLibraryMethod",
    }
    assert functions_under(summary, "another of its name hides") == {"repeatHiddenType"}
    assert "repeatLocalType" in functions_under(summary, "a local type")
    assert "misread.swift:13:" in summary


@pytest.mark.parametrize("options", [[], ["--swiftc-flag=-g"]], ids=["plain", "g"])
def test_functions_work_beside_optimized_code(options, build):
    summary, output = build(HERE / "beside_optimized_code.swift", "-O", *options)
    assert output.splitlines() == [
        "[20, 22, 24] Offset(x: 7, y: 4) 4",
        'items([15, 26]) [1, 2] ["x"]',
        "78 -1",
        "0123456789" * 4,
    ]
    assert functions_under(summary, "replaced") >= {
        "growFromGlobals",
        "Collector.growThroughTables",
        "growLater",
        "growAny",
        "async_Main",
    }


KEEPS_PACE = """final class Modulus { let m = 1009; var log = "" }
@inline(never) public func divide(_ x: Int, _ by: Any) -> Int { x % (by as! Modulus).m }
struct Key: Comparable { let n: Int; static func < (a: Key, b: Key) -> Bool { a.n < b.n } }
@inline(never) public func largest(_ n: Int) -> String {
  let keys = (0..<n).map { Key(n: $0) }
  var text = ""
  for _ in 0..<n { text = text + "\\(keys.max()!.n)" }
  return text
}
func note(_ log: inout [String], _ x: Int) { if x < 0 { log[0] = log[0] + "negative" } }
@inline(never) public func sum(_ all: [Int], _ log: inout [String]) -> Int {
  var total = 0
  for x in all { note(&log, x); total &+= x }
  return total
}
"""


def test_optimized_code_keeps_what_swiftc_gains_from_the_whole_module(sil, write, tmp_path):
    flags = ["--swiftc-flag=-emit-ir", "--swiftc-flag=-parse-as-library"]
    result = sil("build", "-O", "-v", *flags, write("a.swift", KEEPS_PACE), "-o", tmp_path / "a.ll")
    assert functions_under(result.stdout, "replaced") == {"largest", "note", "sum"}
    code = dict(
        re.findall(
            r'^define.*"\$s4main\d(divide|largest|sum)\w*F"(?s:(.*?))^}',
            (tmp_path / "a.ll").read_text(),
            re.MULTILINE,
        )
    )
    assert ", 1009" in code["divide"]
    assert "$sSL" not in code["largest"], "a call through Comparable's table"
    assert "4main4note" not in code["sum"]


def test_optimized_code_is_swiftcs_own_where_there_is_no_gain(sil, write, tool, tmp_path):
    source = write("a.swift", "print((1...4).map { $0 * $0 })\n")
    result = sil("build", "-O", "--swiftc-flag=-S", source, "-o", tmp_path / "a.s")
    assert result.stdout.startswith("main: replaced 0 of")
    plain = output_of(tool("swiftc"), "-O", "-S", "-wmo", "-module-name", "main", source)
    code = (tmp_path / "a.s").read_text()
    assert code.split("\t.text")[1:] == plain.split("\t.text")[1:] != []


def test_builds_so_many_files_that_the_driver_writes_a_map(sil, write, tmp_path):
    others = [write(f"f{n}.swift", f"let value{n} = {n}\n") for n in range(5)]
    main = write("main.swift", GROW + "print(grow(value2))\n")
    result = sil("build", *others, main, "-o", tmp_path / "a")
    assert "main: replaced 1 of" in result.stdout
    assert output_of(tmp_path / "a") == "abab\n"


def test_imports_a_module_that_has_only_its_interface(build, write, tool, tmp_path):
    interface = ["-enable-library-evolution", "-emit-module-interface", "-swift-version", "5"]
    library = write("Lib.swift", "@_transparent public func two() -> Int { 2 }\n")
    subprocess.run([tool("swiftc"), "-typecheck", *interface, library], check=True, cwd=tmp_path)
    flags = [f"--swiftc-flag={flag}" for flag in ("-I", tmp_path, "-module-cache-path", tmp_path)]
    summary, output = build(write("a.swift", f"import Lib\n{GROW}print(grow(two()))\n"), *flags)
    assert "grow" in functions_under(summary, "replaced")
    assert output == "abab\n"


def test_replaced_function_has_its_lines_beside_a_macro(build, write, tool, tmp_path):
    text = GROW + "import Observation\n@Observable final class Model { var count = 0 }\n"
    source = write("a.swift", text + "let m = Model(); m.count += 2; print(grow(m.count))\n")
    summary, output = build(source, "--swiftc-flag=-g")
    assert output == "abab\n"
    assert "grow" in functions_under(summary, "replaced")
    listing = ["--line-numbers", "--disassemble-symbols=$s4main4growySSSiF", tmp_path / "a"]
    objdump = Path(tool("swiftc")).resolve().with_name("llvm-objdump")
    assert f"{source}:3" in output_of(objdump, *listing)


UNRELATED = """import WhittleDiff
struct Pair<T> { var a: T, b: T }
extension Pair: Equatable where T: Equatable {}
struct Parser { struct Error: Swift.Error {} }
final class Chain<T> { class Link<T> { var item: T; init(_ item: T) { self.item = item } } }
func narrow<T: BinaryInteger>(_ x: Int) -> T { T(clamping: x) }
func local() -> Int { struct Hidden { let n = 2 }; return Hidden().n }
class Trainer: CustomStringConvertible {
  func slope(_ f: (Double) -> Double) -> Double { f(0) }
  var description: String { "\\(gradient(at: 2.0) { x in x * x * Double(local()) })" }
}
print(gradient(at: 3.0) { x in x * x }, narrow(300) as Int8, Trainer())
print([Pair(a: 1, b: 2)] == [Pair(a: 1, b: 2)], Parser.Error(), Chain<Int>.Link("x").item)
func count() async -> Int { await withCheckedContinuation { $0.resume(returning: 4) } }
print(await count())
"""


@pytest.mark.parametrize("options", [[], ["-O"]], ids=["Onone", "O"])
def test_unrelated_constructs_do_not_stop_a_derivative(options, build, write):
    _, output = build(write("a.swift", UNRELATED), *options)
    assert output == "6.0 127 8.0\ntrue Error() x\n4\n"


def test_derivative_by_a_local_type_takes_the_whole_text(build, write):
    text = "import WhittleDiff\nfunc run() {\n  struct Point { var x: Double }\n"
    text += "  print(gradient(at: Point(x: 3)) { $0.x * $0.x }.x)\n}\nrun()\n"
    summary, output = build(write("a.swift", text))
    assert summary.startswith("main: replaced the whole module\n")
    assert output == "6.0\n"


def test_inlinable_function_of_a_library_may_not_have_a_derivative(sil, write, tmp_path):
    text = "import WhittleDiff\npublic func square(_ x: Double) -> Double { x * x }\n"
    text += "@inlinable public func slope(_ x: Double) -> Double {\n"
    source = write("a.swift", text + "  gradient(at: x, of: square)\n}\n")
    flags = ["--swiftc-flag=-emit-library", "--module-name=Lib"]
    result = sil("build", "-O", *flags, source, "-o", tmp_path / "libLib.so")
    assert result.returncode == 1
    assert (
        "a derivative needs slope(_:), which cannot be replaced: it is inlinable" in result.stderr
    )


def test_property_without_a_derivative_stays_a_constant_after_a_store(build, write):
    text = "import WhittleDiff\n"
    text += "struct M: Differentiable { var w: Double; @noDerivative var k: Double }\n"
    text += "func f(_ m: M) -> Double { var m = m; m.k = m.w * 2; return m.k * m.w }\n"
    _, output = build(write("a.swift", text + "print(gradient(at: M(w: 3, k: 1), of: f).w)\n"))
    assert output == "6.0\n"


@pytest.mark.parametrize(
    ("module", "reader", "call"),
    [
        (
            "SwiftGraph",
            'struct P: CustomStringConvertible { var description: String { "\\(H.a.count)" } }',
            "String(describing: P())",
        ),
        (
            "Hasher",
            "extension Hasher { public static func n() -> Int { H.a.count } }",
            "Hasher.n()",
        ),
    ],
    ids=["conformance", "extension"],
)
def test_module_is_not_taken_for_the_standard_library(module, reader, call, build, write):
    text = f"enum H {{ static var a = [1, 2] }}\n{reader}\n"
    text += (
        f"func f() {{ var r = H.a; r.append(3); let seen = {call}; H.a = r; print(seen) }}\nf()\n"
    )
    assert build(write("a.swift", text), "--module-name", module)[1] == "2\n"


def test_derivative_in_a_misread_function_is_refused(sil, write, tmp_path):
    text = "import WhittleDiff\nfunc both<T: BinaryInteger>(_: T) {\n"
    text += "  print(T(clamping: 300), gradient(at: 3.0) { $0 * $0 })\n}\nboth(Int8(1))\n"
    result = sil("build", write("a.swift", text), "-o", tmp_path / "a")
    assert result.returncode == 1
    assert re.match(r"error: .*a\.swift:\d+:\d+: a derivative needs both", result.stderr)
    assert not (tmp_path / "a").exists()


PACKAGE = {
    "Package.swift": """// swift-tools-version: 6.0
import PackageDescription
let package = Package(name: "app", targets: [
  .target(name: "Core"), .executableTarget(name: "tool", dependencies: ["Core"])])
""",
    "Sources/Core/Grow.swift": "public " + GROW,
    "Sources/Core/Other.swift": "public struct Parser { public struct Error: Swift.Error {} }\n",
    "Sources/tool/main.swift": "import Core\nprint(grow(2), Parser.Error.self)\n",
}


@pytest.mark.parametrize(("options", "products"), [([], "debug"), (["-O"], "release")])
def test_builds_a_package(options, products, sil, tool, tmp_path):
    tool("swift")
    for name, text in PACKAGE.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    result = sil("build", *options, "--verify-each", tmp_path)
    assert result.returncode == 0, result.stderr
    folder = tmp_path / ".build" / "whittle" / products
    assert "Core: replaced 1 of" in result.stdout
    assert result.stdout.endswith(f"The products are in {folder}\n")
    assert output_of(folder / "tool") == "abab Error\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.swift"], "--output is required"),
        ([".", "-o", "a"], "--output: not for a package"),
        ([".", "a.swift"], "one package's folder"),
        (["a.swift", "-o", "a", "--scratch-path", "b"], "--scratch-path: only for a package"),
    ],
)
def test_options_must_suit_the_input(arguments, message, sil, tmp_path):
    (tmp_path / "a.swift").write_text("")
    result = sil("build", *arguments, cwd=tmp_path)
    assert result.returncode == 2
    assert message in result.stderr
