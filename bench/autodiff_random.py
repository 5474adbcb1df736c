"""Differentiates seeded random Swift functions in every mode, and compares the results."""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import derivatives, swift

FUNCTIONS_PER_FILE = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300, help="the number of functions")
    parser.add_argument("--seed", type=int, default=0, help="that of the first function")
    parser.add_argument("--optimize", action="store_true", help="compile Whittle's SIL with -O")
    options = parser.parse_args()
    swift.require_swift()

    seeds = list(range(options.seed, options.seed + options.count))
    flags = ["--swiftc-flag=-O"] if options.optimize else []
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(seeds), FUNCTIONS_PER_FILE):
            batch = seeds[start : start + FUNCTIONS_PER_FILE]
            outcomes.append(derivatives.compare_random_functions(batch, Path(folder), *flags))
    disagreements = [line for outcome in outcomes for line in outcome.disagreements]
    leaked = sum(outcome.leaked_blocks for outcome in outcomes)
    accepted = sum(outcome.accepted_by_swift for outcome in outcomes)
    wrong = [seed for outcome in outcomes for seed in outcome.wrong_in_swift]
    for line in disagreements:
        print(line)
    print(f"{len(seeds)} functions, of which _Differentiation accepts {accepted}")
    print("its result contradicts central differences for the seeds:", *wrong)
    print(f"{len(disagreements)} disagreements, {leaked} leaked blocks")
    sys.exit(1 if disagreements or leaked else 0)


if __name__ == "__main__":
    main()
