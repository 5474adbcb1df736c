"""Generic code, SIMD types, enums and nested operators agree with central differences."""

import re
from pathlib import Path

import pytest

from harness import derivatives, swift

HERE = Path(__file__).parent
PARTS = ["generic_layers", "simd_vectors", "enum_payloads", "second_derivatives"]

# Each function `check…` is differentiated in both modes. Each `expect…` checks operators itself.
HARNESS = """
import Glibc
import WhittleDiff
func expect(_ value: Double, _ expected: Double, line: Int = #line) {
  print("line:\\(line)", value, value, expected)
}
typealias Slopes = (Double, Double)
func show(_ name: String, _ f: (Double, Double) -> Double, _ both: (Slopes) -> (Slopes, Slopes)) {
  for (x, y) in [(0.7, 1.3), (-0.9, 0.47), (1.2, -0.65)] {
    // The step is long enough for Floats.
    let h = 1e-3
    let (forward, reverse) = both((x, y))
    print(name, forward.0, reverse.0, (f(x + h, y) - f(x - h, y)) / (2 * h))
    print(name, forward.1, reverse.1, (f(x, y + h) - f(x, y - h)) / (2 * h))
  }
}
// This is copied for each function, so it is short.
func compare(_ name: String, _ f: (Double, Double) -> Double) {
  show(name, f) { x, y in (gradient(at: x, y, of: f), gradient(at: (x, y)) { f($0.0, $0.1) }) }
}
"""


def source_of(parts):
    text = HARNESS + "".join((HERE / f"{part}.swift").read_text() for part in parts)
    calls = [f'compare("{name}", {name})' for name in re.findall(r"^func (check\w+)", text, re.M)]
    calls += [f"{name}()" for name in re.findall(r"^func (expect\w+)", text, re.M)]
    body = "\n".join(calls)
    return f"{text}for _ in 0..<(Int(CommandLine.arguments.last!) ?? 1) {{\n{body}\n}}\n"


def test_each_kind_agrees_with_central_differences(sil, tool, tmp_path):
    tool("swiftc")
    text, program = source_of(PARTS), tmp_path / "main"
    (tmp_path / "main.swift").write_text(text)
    result = sil("build", *derivatives.VERIFY, tmp_path / "main.swift", "-o", program)
    assert (result.returncode, result.stderr) == (0, "")
    lines = swift.run(program).stdout.splitlines()
    assert len(lines) == 6 * text.count("\nfunc check") + len(
        re.findall(r"^  .*expect\(", text, re.M)
    )
    for line in lines:
        forward, reverse, numeric = map(float, line.split()[1:])
        assert forward == pytest.approx(reverse, rel=1e-5, abs=1e-6), line
        assert reverse == pytest.approx(numeric, rel=1e-3, abs=1e-3), line
    assert derivatives.leaked_blocks(program) == 0
