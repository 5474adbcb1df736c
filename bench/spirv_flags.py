"""Tries each pass flag alone, other projects' lists, and seeded random lists.

On corpus modules the result must be valid. On random shaders it must also compute the same.
Where --graphics-robust-access refuses a module, the list runs again without it.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import corpora
from harness.checker import compare_folders
from harness.pass_lists import PASS_LISTS
from harness.random_shaders import EXACTLY, compile_shaders
from harness.tools import CORES, WHITTLE, failure, in_parallel, invalidity

_VALUES = {
    "--convert-to-sampled-image": ["7:0"],
    "--loop-fission": ["1", "6"],
    "--loop-fusion": ["10", "100"],
    "--loop-peeling-threshold": ["50", "5000"],
    "--loop-unroll-partial": ["2", "3"],
    "--modify-maximal-reconvergence": ["add", "remove"],
    "--scalar-replacement": ["0", "3"],
    "--set-spec-const-default-value": ["0:1"],
    "--switch-descriptorset": ["0:1"],
}
# These name a part of one particular module.
_LEFT_OUT = {"--specialize", "--struct-packing"}
# It is their job to change results, or what the application must bind.
_CHANGING = re.compile(
    r"--(set-spec|freeze-spec|switch-desc|relax-float|convert-relaxed|descriptor-|resolve-binding"
    r"|modify-maximal)"
)
# What the peer refuses too.
_ROBUST = "--graphics-robust-access"
_REFUSAL = f"{_ROBUST} cannot bound"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("--lists", type=int, default=1000, help="random lists")
    parser.add_argument("--modules", type=int, default=10, help="for each flag and known list")
    parser.add_argument("--shaders", type=int, default=3, help="for each flag and known list")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=CORES)
    return parser.parse_args()


def pass_flags() -> list[str]:
    """With each of their values. The passes follow the other options in the program's list."""
    text = subprocess.run([WHITTLE, "--list-flags"], capture_output=True, text=True, check=True)
    names = re.findall(r"^-[\w-]+", text.stdout, re.M)
    return [
        f"{name}={value}" if value else name
        for name in names[names.index("-O") :]
        if name not in _LEFT_OUT
        for value in _VALUES.get(name, [""])
    ]


def random_list(flags: list[str], generator: random.Random) -> list[str]:
    # Most passes on loops and values find work only in SSA form.
    start = ["--inline-entry-points-exhaustive", "--ssa-rewrite"][generator.randrange(3) :]
    return start + generator.choices(flags, k=generator.randint(2, 10))


def plan(flags: list[str], repeats: int, lists: int, generator: random.Random) -> list[list[str]]:
    fixed = [[flag] for flag in flags] + list(PASS_LISTS.values())
    return fixed * repeats + [random_list(flags, generator) for _ in range(lists)]


def fault(flags: list[str], module: Path, output: Path) -> str | None:
    text = failure(WHITTLE, *flags, module, "-o", output, timeout=120)
    if text and _REFUSAL in text:
        return fault([flag for flag in flags if flag != _ROBUST], module, output)
    text = text or invalidity(output)
    return text if text and not invalidity(module) else None


def try_all(runs: list[tuple[list[str], Path]], after: Path, jobs: int) -> dict[int, str]:
    after.mkdir()
    found = in_parallel(lambda i: fault(*runs[i], after / f"{i}.spv"), range(len(runs)), jobs)
    return {i: text for i, text in enumerate(found) if text}


def differences(runs: list[tuple[list[str], Path]], before: Path, after: Path) -> dict[int, str]:
    before.mkdir()
    for i, (_, module) in enumerate(runs):
        shutil.copy(module, before / f"{i}.spv")
    return {
        int(Path(name).stem): str(result)
        for name, result in compare_folders(before, after, *EXACTLY).items()
        if result.verdict != "same"
    }


def report(what: str, runs: list[tuple[list[str], Path]], faults: dict[int, str]) -> int:
    for i, text in sorted(faults.items()):
        flags, module = runs[i]
        print(f"{' '.join(flags)} {module}: {text}")
    print(f"{len(faults)} of {len(runs)} runs on {what} failed", flush=True)
    return len(faults)


def main() -> int:
    options = parse_options()
    generator = random.Random(options.seed)
    flags = pass_flags()
    failed = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for corpus, modules in corpora.selected(options).items():
            lists = plan(flags, options.modules, options.lists, generator)
            runs = [(chosen, generator.choice(modules)) for chosen in lists]
            failed += report(corpus, runs, try_all(runs, folder / corpus, options.jobs))

        if options.shaders > 0:
            preserving = [flag for flag in flags if not _CHANGING.match(flag)]
            lists = plan(preserving, options.shaders, options.lists, generator)
            seeds = range(options.seed, options.seed + max(len(lists) // 10, 1))
            shaders = list(compile_shaders(seeds, folder / "shaders", size=150))
            runs = [(chosen, generator.choice(shaders)) for chosen in lists]
            faults = try_all(runs, folder / "after", options.jobs)
            faults = differences(runs, folder / "before", folder / "after") | faults
            failed += report("random shaders, named by their seeds,", runs, faults)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
