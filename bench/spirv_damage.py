"""Gives the optimizer real shaders with one damaged word, with and without --skip-validation."""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from devtool.paths import BUILD
from harness import corpora
from harness.damage import ACCEPTED, REFUSED, damage, outcome
from harness.table import print_table
from harness.tools import CORES, WHITTLE, in_parallel

_MODES = [["-O"], ["-O", "--skip-validation"]]


def try_seed(seed: int, modules: list[Path], options: argparse.Namespace) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        damaged, output = Path(scratch, "damaged.spv"), Path(scratch, "out.spv")
        damage(random.Random(seed).choice(modules), damaged, seed)
        judged: dict[bytes, str] = {}
        outcomes = [outcome([options.optimizer, *mode], damaged, output, judged) for mode in _MODES]
        if faults := set(outcomes) - {ACCEPTED, REFUSED}:
            options.keep.mkdir(parents=True, exist_ok=True)
            kept = shutil.copy(damaged, options.keep / f"damaged-{seed}.spv")
            print(f"{kept}: {min(faults)}", flush=True)
        return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--optimizer", default=WHITTLE, help="a program with spirv-opt's usage")
    parser.add_argument("--jobs", type=int, default=CORES)
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="for failing cases")
    options = parser.parse_args()
    modules = [module for corpus in corpora.selected(options).values() for module in corpus]
    if not modules:
        return 1
    seeds = range(options.first_seed, options.first_seed + options.count)
    results = in_parallel(lambda seed: try_seed(seed, modules, options), seeds, options.jobs)
    rows, all_faults = [], 0
    for index, mode in enumerate(_MODES):
        counts = Counter(outcomes[index] for outcomes in results)
        faults = len(seeds) - counts[REFUSED] - counts[ACCEPTED]
        rows.append([" ".join(mode), len(seeds), counts[REFUSED], counts[ACCEPTED], faults])
        all_faults += faults
    print_table(["Flags", "Modules", "Refused", "Accepted", "Crashes, hangs, bad outputs"], rows)
    return 1 if all_faults else 0


if __name__ == "__main__":
    sys.exit(main())
