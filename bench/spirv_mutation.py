"""How many planted faults `whittle check` finds with its default options.

Each random shader gets one arithmetic instruction changed. A change that the default check misses
counts as a fault if a check with a hundred times the rounds and no tolerance shows a difference.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from harness.checker import compare_folders
from harness.mutation import mutate
from harness.random_shaders import compile_shaders
from harness.table import print_table
from harness.tools import CORES, in_parallel

_THOROUGHLY = ("--rounds=2400", "--seed=2", "--tolerance=0")


def classify(seeds: range) -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "before"), Path(scratch, "after")
        after.mkdir()
        for module in compile_shaders(seeds, before):
            mutate(module, after / module.name, int(module.stem))
        counts = Counter[str]()
        for name, result in compare_folders(before, after, "--timeout=5").items():
            if result.verdict != "same":
                counts["found" if result.verdict == "different" else "hung or crashed"] += 1
                (before / name).unlink()
        if counts.total() < len(seeds):
            for result in compare_folders(before, after, "--timeout=5", *_THOROUGHLY).values():
                counts["no effect" if result.verdict == "same" else "missed"] += 1
        return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=CORES)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    batches = [seeds[start : start + 50] for start in range(0, len(seeds), 50)]
    counts = sum(in_parallel(classify, batches, options.jobs), Counter[str]())
    outcomes = ["no effect", "found", "missed", "hung or crashed"]
    faults = len(seeds) - counts["no effect"]
    rate = f"{counts['found'] / faults:.1%}" if faults else "no faults"
    print_table(
        ["Mutants", *outcomes, "Faults found"],
        [[len(seeds), *(counts[outcome] for outcome in outcomes), rate]],
    )


if __name__ == "__main__":
    main()
