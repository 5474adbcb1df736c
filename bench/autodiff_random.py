"""Differentiates seeded random Swift functions in every mode, and compares the results."""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import derivatives, swift
from harness.random_kinds import KINDS

FUNCTIONS_PER_FILE = 50


def run(name: str, seeds: list[int], flags: list[str]) -> bool:
    """Reports on the functions of one kind, and returns whether all is well."""
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for start in range(0, len(seeds), FUNCTIONS_PER_FILE):
            batch = seeds[start : start + FUNCTIONS_PER_FILE]
            outcomes.append(
                derivatives.compare_random_functions(batch, Path(folder), *flags, kind=KINDS[name])
            )
    disagreements = [line for outcome in outcomes for line in outcome.disagreements]
    leaked = sum(outcome.leaked_blocks for outcome in outcomes)
    for line in disagreements:
        print(line)
    counts = f"{len(disagreements)} disagreements, {leaked} leaked blocks"
    print(f"{name}: {len(seeds)} functions, {counts}", flush=True)
    if accepted := sum(outcome.accepted_by_swift for outcome in outcomes):
        wrong = [seed for outcome in outcomes for seed in outcome.wrong_in_swift]
        print(f"  _Differentiation accepts {accepted}")
        print("  its result contradicts central differences for the seeds:", *wrong)
    return not disagreements and not leaked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=KINDS, action="append", help="the default is all kinds")
    parser.add_argument(
        "--count", type=int, help="the functions of each kind; the default is 300 plain and 50 else"
    )
    parser.add_argument("--seed", type=int, default=0, help="that of the first function")
    parser.add_argument("--optimize", action="store_true", help="compile Whittle's SIL with -O")
    options = parser.parse_args()
    swift.require_swift()

    flags = ["--swiftc-flag=-O"] if options.optimize else []
    results = []
    for name in options.kind or KINDS:
        count = options.count or (300 if name == "plain" else 50)
        results.append(run(name, list(range(options.seed, options.seed + count)), flags))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
