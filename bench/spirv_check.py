"""Runs `whittle check` on real shaders before and after an optimizer, and counts the verdicts."""

import argparse
import shlex
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from harness import corpora
from harness.checker import Result, compare_folders
from harness.modules import is_runnable
from harness.table import print_table
from harness.tools import CORES, WHITTLE, failure, in_parallel

_VERDICTS = ["same", "different", "non-deterministic", "not run"]

# llama.cpp always specializes its matrix multiplications, and their defaults cannot run. These are
# small tiles for subgroups of eight: BLOCK_SIZE, BM, BN, BK, WM, WN, WMITER, TM, TN, TK and WARP.
_COOPERATIVE_TILES = "--spec=0=32,1=16,2=16,3=32,4=8,5=8,6=1,7=8,8=8,9=8,10=8"
_SCALAR_TILES = "--spec=0=32,1=16,2=16,3=32,4=8,5=8,6=1,7=4,8=2,9=1,10=8"


def specialization(module: Path) -> str:
    contents = module.read_bytes()
    if b"WMITER" not in contents:
        return ""
    return _COOPERATIVE_TILES if b"SPV_KHR_cooperative_matrix" in contents else _SCALAR_TILES


def check_batch(modules: list[Path], options: argparse.Namespace) -> dict[str, Result]:
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "before"), Path(scratch, "after")
        before.mkdir()
        after.mkdir()
        for module in modules:
            (before / module.name).symlink_to(module)
            command = [options.optimizer, *shlex.split(options.flags), "--skip-validation", module]
            if problem := failure(*command, "-o", after / module.name):
                print(f"{module}: the optimizer failed: {problem}", flush=True)
        flags = shlex.split(f"{specialization(modules[0])} {options.check_flags}")
        results = compare_folders(before, after, *flags, subgroup_size=8)
    for name, result in results.items():
        if result.verdict == "different" or (options.verbose and result.verdict != "same"):
            print(f"{name}: {result}", flush=True)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("--optimizer", default=WHITTLE, help="a program with spirv-opt's usage")
    parser.add_argument("--flags", default="-O", help="for the optimizer; write --flags=-O")
    parser.add_argument("--check-flags", default="", help="for whittle check")
    parser.add_argument("--jobs", type=int, default=CORES)
    parser.add_argument("--verbose", action="store_true", help="say why a module did not run")
    options = parser.parse_args()
    rows, differences = [], 0
    for name, modules in corpora.selected(options).items():
        runnable = [module for module in modules if is_runnable(module)]
        alike = [list(g) for _, g in groupby(sorted(runnable, key=specialization), specialization)]
        batches = [group[at : at + 20] for group in alike for at in range(0, len(group), 20)]
        checked = in_parallel(lambda batch: check_batch(batch, options), batches, options.jobs)
        results = [result for batch in checked for result in batch.values()]
        counts = Counter(result.verdict for result in results)
        cut_short = sum("stopped there" in result.detail for result in results)
        rows.append([name, len(runnable), *(counts[verdict] for verdict in _VERDICTS), cut_short])
        differences += counts["different"]
    print_table(["Corpus", "Compute, vertex, fragment", *_VERDICTS, "Tame rounds only"], rows)
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
