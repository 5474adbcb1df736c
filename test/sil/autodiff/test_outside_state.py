"""A value that comes back from code that is not differentiated is never taken for a constant."""

import subprocess

import pytest

from harness import swift

HEADER = "extern double shared; void remember(double); double recall(void);\n"
C_CODE = """
double shared;
void remember(double x) { shared = x; }
double recall(void) { return shared; }
"""

LIBRARY = """
public var kept = 0.0
extension Double {
  public func keep() { kept = self }
}
extension Sequence where Element == Double {
  public func keepAll() { for x in self { kept = x } }
  public func max() -> Double? { 0 }
}
"""

STASH = "differentiableFunction {{ (x: Double) in {} = x; return (x, {{ $0 }}) }}"

# The line that must be named ends in `// here`.
REFUSALS = {
    "extension_of_a_standard_type": (
        "a call of 'Double.keep()'",
        "func f(_ x: Double) -> Double { x.keep(); return kept }  // here",
    ),
    "extension_named_like_a_standard_member": (
        "a call of 'Sequence<>.max()'",
        "func f(_ x: Double) -> Double { [x].max()! }  // here",
    ),
    "state_of_c_code": (
        "a call of 'recall",
        """func last() -> Double { recall() }  // here
        func f(_ x: Double) -> Double { remember(x); return x * last() }""",
    ),
    "global_of_c_code": (
        "may have left a value",
        "func f(_ x: Double) -> Double { remember(x); return x * shared }  // here",
    ),
    "file": (
        "cannot differentiate a call of",
        """import Foundation
        func f(_ x: Double) -> Double {
          try? String(x).write(toFile: "x", atomically: true, encoding: .utf8)
          return Double((try? String(contentsOfFile: "x", encoding: .utf8))!)!  // here
        }""",
    ),
    "global_of_a_custom_function": (
        "may have left a value",
        f"""var cache = 0.0
        let stash = {STASH.format("cache")}
        func f(_ x: Double) -> Double {{ stash(x) + cache }}  // here""",
    ),
    "property_of_a_custom_function": (
        "may have left a value",
        f"""final class Cell {{ var value = 0.0 }}
        let cell = Cell()
        let stash = {STASH.format("cell.value")}
        func f(_ x: Double) -> Double {{ stash(x) + cell.value }}  // here""",
    ),
    "capture_of_a_custom_function": (
        "may have left a value",
        f"""func f(_ x: Double) -> Double {{
          var cache = 0.0
          let stash = {STASH.format("cache")}
          return stash(x) + cache  // here
        }}""",
    ),
    "global_of_a_description": (
        "may have left a value",
        """var shown = 0.0
        struct Loud: CustomStringConvertible {
          var x: Double
          var description: String { shown = x; return "" }
        }
        func f(_ x: Double) -> Double { print(Loud(x: x)); return shown }  // here""",
    ),
}

HARMLESS = f"""import Foundation
var (seen, scale) = (0.0, 3.0)
let stash = {STASH.format("seen")}
func offset() -> Double {{ scale * tgamma(2) + withoutDerivative(at: recall() - seen) }}
func f(_ x: Double) -> Double {{
  remember(x)
  print(String(format: "%.1f", x))
  return stash(x) * offset()
}}"""


@pytest.fixture(scope="module")
def flags(tool, tmp_path_factory):
    """The flags that let a program import the Swift module Keeper and the C module CKeeper."""
    folder = tmp_path_factory.mktemp("modules")
    (folder / "keeper.h").write_text(HEADER)
    (folder / "module.modulemap").write_text('module CKeeper { header "keeper.h" }\n')
    (folder / "Keeper.swift").write_text(LIBRARY)
    command = [tool("swiftc"), "-parse-as-library", "-emit-module", "-c", "Keeper.swift"]
    subprocess.run(command, check=True, cwd=folder)
    (folder / "state.c").write_text(C_CODE)
    subprocess.run([tool("cc"), "-c", "-fPIC", "state.c"], check=True, cwd=folder)
    linked = ["-Xlinker", folder / "Keeper.o", "-Xlinker", folder / "state.o"]
    return [f"--swiftc-flag={flag}" for flag in (f"-I{folder}", *linked)]


def program(code):
    imports = "import CKeeper\nimport Keeper\nimport WhittleDiff\n"
    return f"{imports}{code}\nprint(gradient(at: 1.5, of: f))\n"


@pytest.mark.parametrize(("message", "code"), REFUSALS.values(), ids=REFUSALS)
def test_is_refused_at_its_line(message, code, flags, sil, tmp_path):
    text = program(code)
    (tmp_path / "main.swift").write_text(text)
    # `copies` differentiates as `build` does, with fewer runs of swiftc.
    result = sil("copies", *flags, "main.swift", cwd=tmp_path)
    line = text[: text.index("// here")].count("\n") + 1
    assert result.returncode == 1
    assert f"error: main.swift:{line}:" in result.stderr
    assert message in result.stderr


def test_values_may_be_handed_over_if_none_comes_back(flags, sil, tmp_path):
    (tmp_path / "main.swift").write_text(program(HARMLESS))
    result = sil("build", *flags, "main.swift", "-o", "main", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert swift.run(tmp_path / "main").stdout == "1.5\n3.0\n"
