"""Compares Whittle's derivatives with central differences and with Swift's own."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from harness import swift
from harness.random_kinds import PLAIN, Kind
from harness.random_swift import PRELUDE, random_function

VERIFY = ["--verify-each", "--swiftc-flag=-Xfrontend", "--swiftc-flag=-sil-verify-all"]
# Relative and absolute. Differences with this step are good to about seven digits.
EXACT_TOLERANCE = 1e-9
NUMERIC_TOLERANCE = 1e-5

SHOW = """
typealias Triple = (Double, Double, Double)
let points = [(0.73, -1.31, 0.42), (-0.58, 0.94, 1.67), (1.21, 0.37, -0.86)]
let rounds = Int(CommandLine.arguments.last!) ?? 1
func show(_ seed: Int, _ mode: String, _ slopes: (Double, Double, Double) -> Triple) {
  for _ in 0..<rounds {
    for (x, y, z) in points {
      let (dx, dy, dz) = slopes(x, y, z)
      print(seed, mode, dx, dy, dz)
    }
  }
}
"""
ALL_MODES = """
func compare(_ seed: Int, _ f: @escaping (Double, Double, Double) -> Double) {
  show(seed, "forward", gradient(of: f))
  let linear = differential(of: f), pull = pullback(of: f)
  show(seed, "reverse") { pull($0, $1, $2)(1) }
  show(seed, "differential") { x, y, z in
    let map = linear(x, y, z)
    return (map(1, 0, 0), map(0, 1, 0), map(0, 0, 1))
  }
  show(seed, "numeric") { x, y, z in
    let h = 1e-6
    func slope(_ a: Double, _ b: Double, _ c: Double) -> Double {
      (f(x + a, y + b, z + c) - f(x - a, y - b, z - c)) / (2 * h)
    }
    return (slope(h, 0, 0), slope(0, h, 0), slope(0, 0, h))
  }
}
"""
# The argument is of the kind's own type, and the operator is in generic code.
PACKED_MODE = """
func slopes<T>(at point: T, of f: (T) -> Double) -> T { gradient(at: point, of: f) }
func comparePacked(_ seed: Int, _ f: (Double, Double, Double) -> Double) {
  show(seed, "packed") { x, y, z in
    unpack(slopes(at: pack(x, y, z)) { let (x, y, z) = unpack($0); return f(x, y, z) })
  }
}
"""

Slopes = dict[tuple[int, str], list[float]]


@dataclass
class Outcome:
    disagreements: list[str] = field(default_factory=list)
    accepted_by_swift: int = 0
    # Accepted functions on which _Differentiation itself contradicts central differences.
    wrong_in_swift: list[int] = field(default_factory=list)
    leaked_blocks: int = 0


def allocations(program: Path, *arguments: str) -> tuple[int, int]:
    """How many blocks a run allocates, and how many of them it does not free."""
    counter = program.parent / "count_allocations.so"
    if not counter.exists():
        source = Path(__file__).parent / "count_allocations.c"
        swift.run("cc", "-shared", "-fPIC", "-O2", source, "-o", counter)
    total, unfreed = swift.run("env", f"LD_PRELOAD={counter}", program, *arguments).stderr.split()
    return int(total), int(unfreed)


def leaked_blocks(program: Path) -> int:
    """For a program that repeats its work as often as its argument says."""
    return allocations(program, "3")[1] - allocations(program, "2")[1]


def _slopes(output: str) -> Slopes:
    slopes: Slopes = {}
    for line in output.splitlines():
        seed, mode, *numbers = line.split()
        slopes.setdefault((int(seed), mode), []).extend(map(float, numbers))
    return slopes


def _source(module: str, seeds: Iterable[int], kind: Kind = PLAIN) -> str:
    functions = "".join(random_function(seed, kind) for seed in seeds)
    return f"import Glibc\nimport {module}\n{PRELUDE}{kind.prelude}{functions}{SHOW}"


def _refused(source: Path, diagnostics: str) -> set[int]:
    """The functions that swiftc reports errors in, or the one that it crashes on."""
    lines = source.read_text().splitlines()
    places = re.findall(rf"{source.name}:(\d+):\d+(?:: error|\)$)", diagnostics, re.MULTILINE)
    return {int(re.findall(r"\bf(\d+)\b", "\n".join(lines[: int(line)]))[-1]) for line in places}


def _slopes_by_swift(seeds: list[int], folder: Path) -> Slopes:
    source, program = folder / "peer.swift", folder / "peer"
    while True:
        text = _source("_Differentiation", seeds)
        for seed in seeds:
            call = f'show({seed}, "swift") {{ gradient(at: $0, $1, $2, of: f{seed}) }}'
            text += f'if CommandLine.arguments[1] == "seed{seed}" {{ {call} }}\n'
        source.write_text(text)
        command = ["env", "LLVM_DISABLE_SYMBOLIZATION=1", "swiftc", "-suppress-warnings"]
        process = swift.run(*command, source, "-o", program, check=False)
        if process.returncode == 0:
            # Some of its derivatives trap, so each has a run of its own.
            quiet = ["env", "SWIFT_BACKTRACE=enable=no"]
            runs = [swift.run(*quiet, program, f"seed{seed}", check=False) for seed in seeds]
            return _slopes("".join(run.stdout for run in runs if run.returncode == 0))
        refused = _refused(source, process.stderr).intersection(seeds)
        if not refused:
            raise RuntimeError(f"swiftc failed:\n{process.stderr[:2000]}")
        seeds = [seed for seed in seeds if seed not in refused]


def compare_random_functions(
    seeds: list[int], folder: Path, *flags: str, kind: Kind = PLAIN
) -> Outcome:
    """Only plain functions are also given to _Differentiation."""
    source, program = folder / "random.swift", folder / "random"
    text = _source("WhittleDiff", seeds, kind) + ALL_MODES + PACKED_MODE * kind.has_packing
    for seed in seeds:
        packed = f"; comparePacked({seed}, f{seed})" * kind.has_packing
        text += f"func run{seed}() {{ compare({seed}, f{seed}){packed} }}\nrun{seed}()\n"
    source.write_text(text)
    quiet = "--swiftc-flag=-suppress-warnings"
    swift.run(swift.WHITTLE, "build", *VERIFY, quiet, *flags, source, "-o", program)
    slopes = _slopes(swift.run(program).stdout)
    if kind is PLAIN:
        slopes |= _slopes_by_swift(seeds, folder)

    def agree(seed: int, first: str, second: str) -> bool:
        tolerance = NUMERIC_TOLERANCE if second == "numeric" else EXACT_TOLERANCE
        pairs = zip(slopes[seed, first], slopes[seed, second], strict=True)
        return all(math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance) for a, b in pairs)

    outcome = Outcome(leaked_blocks=leaked_blocks(program))
    for seed in seeds:
        modes = ["forward", "differential", "numeric"] + ["packed"] * kind.has_packing
        if (seed, "swift") in slopes:
            outcome.accepted_by_swift += 1
            if agree(seed, "swift", "numeric"):
                modes.append("swift")
            else:
                outcome.wrong_in_swift.append(seed)
        outcome.disagreements += [
            f"seed {seed}: reverse {slopes[seed, 'reverse']}, {mode} {slopes[seed, mode]}"
            for mode in modes
            if not agree(seed, "reverse", mode)
        ]
    return outcome
