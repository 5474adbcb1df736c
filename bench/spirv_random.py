"""Optimizes random shaders, validates each result and compares what both compute."""

import argparse
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from devtool.paths import BUILD
from harness.random_shaders import find_problems
from harness.random_variants import find_variant_problems
from harness.tools import CORES, WHITTLE, Problem, in_parallel

_BATCH = 100


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=300, help="operations in a shader, roughly")
    parser.add_argument("--optimizer", default=WHITTLE, help="a program with spirv-opt's usage")
    parser.add_argument("--flags", default="-O", help="for the optimizer; write --flags=-O")
    parser.add_argument(
        "--prepared", action="store_true", help="specialize uber-shaders through the library"
    )
    parser.add_argument("--jobs", type=int, default=CORES)
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="for failing cases")
    return parser.parse_args()


def run_batch(seeds: range, options: argparse.Namespace) -> list[Problem]:
    flags = shlex.split(options.flags)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.prepared:
            problems = find_variant_problems(seeds, flags, folder, options.size)
        else:
            problems = find_problems(seeds, [options.optimizer, *flags], folder, options.size)
        for seed, problem in sorted(problems.items()):
            note = "" if problem.is_fault else ", untested"
            print(f"seed {seed}{note}: {problem.text}", flush=True)
            options.keep.mkdir(parents=True, exist_ok=True)
            for file in (folder / "before").glob(f"{seed}.*"):
                shutil.copy(file, options.keep)
            for file in (folder / "after").glob(f"{seed}.spv"):
                shutil.copy(file, options.keep / f"{seed}.optimized.spv")
    return list(problems.values())


def main() -> int:
    options = parse_options()
    seeds = range(options.first_seed, options.first_seed + options.count)
    batches = [seeds[start : start + _BATCH] for start in range(0, len(seeds), _BATCH)]
    found = in_parallel(lambda batch: run_batch(batch, options), batches, options.jobs)
    problems = [problem for batch in found for problem in batch]
    faults = sum(problem.is_fault for problem in problems)
    untested = len(problems) - faults
    print(f"{faults} of {len(seeds) - untested} random shaders failed; {untested} more untested")
    if problems:
        print(f"They are kept in {options.keep}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
