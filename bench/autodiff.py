"""Times gradients by Whittle and by Swift's _Differentiation, both under swiftc -O."""

import argparse
import math
import tempfile
from pathlib import Path

from harness import derivatives, swift
from harness.table import print_table

SOURCE = Path(__file__).parent / "swift_programs" / "gradients.swift"
# How many gradients one run computes.
CASES = {"loop-free": 5_000_000, "loop": 3_000, "model": 1_000}


def seconds_and_sum(program: Path, case: str) -> tuple[float, float]:
    seconds, total = swift.run(program, case, str(CASES[case])).stdout.split()
    return float(seconds), float(total)


def allocations_per_gradient(program: Path, case: str) -> float:
    few, many = (derivatives.allocations(program, case, str(count))[0] for count in (100, 200))
    return round((many - few) / 100, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs, of which the fastest counts")
    options = parser.parse_args()
    swift.require_swift()

    with tempfile.TemporaryDirectory() as folder:
        programs = peer, ours = Path(folder) / "peer", Path(folder) / "ours"
        swift.run("swiftc", "-O", "-DPEER", SOURCE, "-o", peer)
        swift.run(swift.WHITTLE, "build", "--swiftc-flag=-O", SOURCE, "-o", ours)
        rows = []
        for case, count in CASES.items():
            runs = [
                [seconds_and_sum(each, case) for each in programs] for _ in range(options.rounds)
            ]
            (theirs, their_sum), (mine, my_sum) = map(min, zip(*runs, strict=True))
            if not math.isclose(their_sum, my_sum, rel_tol=derivatives.EXACT_TOLERANCE):
                raise RuntimeError(f"{case}: the gradients sum to {my_sum}, not {their_sum}")
            blocks = [allocations_per_gradient(each, case) for each in programs]
            times = [f"{seconds / count * 1e9:,.1f} ns" for seconds in (theirs, mine)]
            rows.append([case, *times, f"{theirs / mine:.1f}x", *(f"{each:g}" for each in blocks)])
    print_table(["Gradient", "Swift", "Whittle", "Ratio", "Swift's allocations", "Whittle's"], rows)


if __name__ == "__main__":
    main()
