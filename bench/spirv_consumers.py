"""Gives optimized shaders to SPIRV-Cross, glslang and wgpu, which must still take them.

GLSL from SPIRV-Cross is compiled and run, and must compute what the unoptimized shader does. HLSL
must compile, Metal must be written, and wgpu must load the module. A shader that fails in the same
consumer without optimization is counted as untested.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from devtool.paths import BUILD
from harness.consumers import CONSUMERS, find_consumer_problems
from harness.modules import vulkan_version_of
from harness.random_shaders import EXACTLY, compile_shaders, optimize
from harness.table import print_table
from harness.tools import CORES, WHITTLE, in_parallel, tool

_BATCH = 50

# Counts by optimizer, consumer and outcome.
Tally = Counter[tuple[str, str, str]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, help="its .spv files replace random shaders"
    )
    parser.add_argument("--count", type=int, default=1000, help="of random shaders")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=300, help="operations in a shader, roughly")
    parser.add_argument("--optimizer", default=WHITTLE, help="a program with spirv-opt's usage")
    parser.add_argument("--flags", default="-O", help="for the optimizers; write --flags=-O")
    parser.add_argument("--peer", action="store_true", help="also try spirv-opt")
    parser.add_argument("--only", action="append", choices=CONSUMERS, help="this consumer alone")
    parser.add_argument("--show-untested", action="store_true", help="print why, for each")
    parser.add_argument("--jobs", type=int, default=CORES)
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="for failing cases")
    options = parser.parse_args()
    if options.folder and not any(options.folder.rglob("*.spv")):
        parser.error(f"there is no .spv file in {options.folder}")
    return options


def copy_modules(modules: Sequence[Path], root: Path, folder: Path) -> dict[Path, str]:
    """Returns each copy with its environment. A name spells the path, since namesakes may occur."""
    folder.mkdir()
    copies = {}
    for module in modules:
        copy = folder / "+".join(module.relative_to(root).parts)
        shutil.copyfile(module, copy)
        copies[copy] = vulkan_version_of(copy)
    return copies


def keep(name: str, before: Path, work: Path, destination: Path) -> None:
    """Saves the input, the optimized module and each translation of it."""
    destination.mkdir(parents=True, exist_ok=True)
    stem = Path(name).stem
    places = {before: "", work / "after": ".optimized"}
    places |= {work / consumer / "after": f".{consumer}" for consumer in CONSUMERS}
    for folder, label in places.items():
        for file in folder.glob("*"):
            if file.stem == stem and file.is_file():
                shutil.copy(file, destination / f"{stem}{label}{file.suffix}")


def try_optimizer(
    label: str, program: str, modules: dict[Path, str], before: Path, options: argparse.Namespace
) -> Tally:
    work = before.parent / label
    after = work / "after"
    found = {"spirv-val": optimize(modules, [program, *shlex.split(options.flags)], after)}
    for name in found["spirv-val"]:
        (after / name).unlink(missing_ok=True)
    check_flags = () if options.folder else EXACTLY
    for consumer in options.only or CONSUMERS:
        found[consumer] = find_consumer_problems(consumer, before, after, work, check_flags)
    tally = Tally()
    for consumer, problems in found.items():
        tried = len(modules) - (consumer != "spirv-val") * len(found["spirv-val"])
        tally[label, consumer, "passed"] = tried - len(problems)
        for name, problem in sorted(problems.items()):
            outcome = "failed" if problem.is_fault else "untested"
            tally[label, consumer, outcome] += 1
            if problem.is_fault or options.show_untested:
                print(f"{name}: {label}, {consumer}, {outcome}: {problem.text}", flush=True)
                keep(name, before, work, options.keep / label)
    return tally


def run_batch(start: int, files: Sequence[Path], options: argparse.Namespace) -> Tally:
    with tempfile.TemporaryDirectory() as scratch:
        before = Path(scratch, "before")
        if options.folder:
            modules = copy_modules(files[start : start + _BATCH], options.folder, before)
        else:
            seeds = range(options.first_seed, options.first_seed + options.count)
            modules = compile_shaders(seeds[start : start + _BATCH], before, options.size)
        tally = try_optimizer("whittle", options.optimizer, modules, before, options)
        if options.peer:
            tally += try_optimizer("spirv-opt", tool("spirv-opt"), modules, before, options)
    return tally


def main() -> int:
    options = parse_options()
    files = sorted(options.folder.rglob("*.spv")) if options.folder else []
    starts = range(0, len(files) or options.count, _BATCH)
    tallies = in_parallel(lambda start: run_batch(start, files, options), starts, options.jobs)
    tally = sum(tallies, Tally())
    outcomes = ["passed", "failed", "untested"]
    pairs = dict.fromkeys((label, consumer) for label, consumer, _ in tally)
    rows = [[*pair, *(tally[*pair, outcome] for outcome in outcomes)] for pair in pairs]
    print_table(["Optimizer", "Consumer", *map(str.capitalize, outcomes)], rows)
    failed = any(tally["whittle", consumer, "failed"] for _, consumer in pairs)
    if failed:
        print(f"The failures are kept in {options.keep}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
