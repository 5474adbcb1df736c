"""Programs that use WhittleDiff print the right values, pass both verifiers and leak nothing."""

import re
from pathlib import Path

import pytest

from harness import derivatives, swift

HERE = Path(__file__).parent
EXAMPLE = HERE.parents[2] / "examples" / "gradient_descent" / "main.swift"

COMPARE = """
func compare(_ name: String, _ f: @escaping (Double, Double) -> Double) {
  for _ in 0..<(Int(CommandLine.arguments.last!) ?? 1) {
    for (x, y) in [(0.7, 1.3), (-0.9, 0.47), (1.2, -0.65)] {
      // The step is long enough for Floats.
      let h = 1e-3
      let forward = gradient(at: x, y, of: f), reverse = pullback(at: x, y, of: f)(1)
      print(name, forward.0, reverse.0, (f(x + h, y) - f(x - h, y)) / (2 * h))
      print(name, forward.1, reverse.1, (f(x, y + h) - f(x, y - h)) / (2 * h))
    }
  }
}
"""


@pytest.fixture
def build(sil, tool, tmp_path):
    """build(text, flags...) is the path of the program."""
    tool("swiftc")

    def build_text(text, *flags):
        source, program = tmp_path / "main.swift", tmp_path / "main"
        source.write_text(text)
        result = sil("build", *derivatives.VERIFY, *flags, source, "-o", program)
        assert (result.returncode, result.stderr) == (0, "")
        return program

    return build_text


def expected_output(text):
    return re.findall(r"^ *print\(.*  // (.*)$", text, re.MULTILINE)


@pytest.mark.parametrize("level", ["-Onone", "-O"])
def test_each_operator_in_each_form(build, level):
    text = (HERE / "operators.swift").read_text()
    program = build(text, f"--swiftc-flag={level}")
    assert swift.run(program).stdout.splitlines() == expected_output(text)
    assert derivatives.leaked_blocks(program) == 0


def test_operators_in_ordinary_programs(build):
    text = (HERE / "programs.swift").read_text()
    assert swift.run(build(text)).stdout.splitlines() == expected_output(text)


def test_a_program_for_swifts_own_module_prints_the_same(build, tmp_path):
    text = (HERE / "migrated.swift").read_text()
    program = build(text)
    peer = tmp_path / "peer" / "main.swift"
    peer.parent.mkdir()
    peer.write_text(text.replace("import WhittleDiff", "import _Differentiation"))
    swift.run("swiftc", peer, "-o", peer.with_suffix(""))
    expected = swift.run(peer.with_suffix("")).stdout
    assert swift.run(program).stdout.splitlines() == expected.splitlines()
    assert derivatives.leaked_blocks(program) == 0


def test_each_construct_agrees_with_central_differences(build):
    text = (HERE / "language.swift").read_text()
    names = re.findall(r"^func (check\w+)", text, re.MULTILINE)
    program = build(text + COMPARE + "".join(f'compare("{name}", {name})\n' for name in names))
    lines = swift.run(program).stdout.splitlines()
    assert len(lines) == 6 * len(names)
    for line in lines:
        forward, reverse, numeric = map(float, line.split()[1:])
        assert forward == pytest.approx(reverse, rel=1e-6), line
        assert reverse == pytest.approx(numeric, rel=1e-3, abs=1e-3), line
    assert derivatives.leaked_blocks(program) == 0


def test_random_functions_agree_in_all_modes_and_with_swift(built, tool, tmp_path):
    built("bin/whittle-sil")
    tool("swiftc")
    outcome = derivatives.compare_random_functions(list(range(30)), tmp_path)
    assert outcome.disagreements == []
    assert outcome.accepted_by_swift - len(outcome.wrong_in_swift) >= 15
    assert outcome.leaked_blocks == 0


def test_the_example_fits_its_model(build):
    output = swift.run(build(EXAMPLE.read_text(), "--swiftc-flag=-O")).stdout
    losses = [float(line.split()[-1]) for line in output.splitlines()]
    assert losses == sorted(losses, reverse=True)
    assert losses[0] > 0.1 and losses[-1] < 0.001


@pytest.mark.parametrize("level", ["-Onone", "-O"])
def test_gradient_of_loop_free_scalar_code_allocates_nothing(build, level):
    text = """
        import WhittleDiff
        func loss(_ x: Double, _ y: Double) -> Double { x > y ? x * x / y : y }
        var (total, left) = (0.0, Double(CommandLine.arguments[1])!)
        while left > 0 {
          total += gradient(at: left, 2.0, of: loss).0
          left -= 1
        }
        print(total > 0)
    """
    program = build(text, f"--swiftc-flag={level}")
    assert derivatives.allocations(program, "10") == derivatives.allocations(program, "99")


def test_the_leak_check_sees_a_leak(build):
    text = """
        final class Node { var next: Node? }
        for _ in 0..<Int(CommandLine.arguments[1])! { let node = Node(); node.next = node }
    """
    assert derivatives.leaked_blocks(build(text)) == 1


def test_functions_of_other_files_are_differentiated(sil, tool, tmp_path):
    tool("swiftc")
    (tmp_path / "model.swift").write_text(
        "import WhittleDiff\n"
        "let steep = differentiableFunction { (x: Double) in (x, { $0 * 5 }) }\n"
        "func loss(_ x: Double) -> Double { steep(x) * x }\n"
    )
    main = "\ufeffimport WhittleDiff\r\nprint(gradient(at: 2.0, of: loss))\r\n"
    (tmp_path / "main.swift").write_bytes(main.encode())
    result = sil("build", "model.swift", "main.swift", "-o", "main", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert swift.run(tmp_path / "main").stdout == "12.0\n"
