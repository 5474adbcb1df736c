"""Fails if the optimizer runs more machine instructions than spirv_budget.json allows.

Callgrind's counts, unlike times, repeat from run to run and from machine to machine. They hold for
the release build that ./dev makes on x86-64.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from harness.pass_lists import PASS_LISTS
from harness.random_shaders import compile_shaders
from harness.table import print_table
from harness.tools import WHITTLE, Command, tool

BUDGET = Path(__file__).with_suffix(".json")
# Each build trains the compiler's profile anew, and Debian updates the compiler and the C library.
MARGIN = 0.02

_PASSES = {"-O": ["-O"], "slang-high": PASS_LISTS["slang-high"]}
# The seeds and the size of each set of generated shaders. None of them trains the profile.
_SHADERS = {"small": (range(24), 20), "large": (range(24, 28), 1500)}
# Only what runs inside this function counts, so start-up and files do not.
_ENTRY = "whittle::api::run(*Findings&)"
# The C library picks a version of memcpy, strlen, sin and others by processor, and names it so.
_CHOSEN_BY_PROCESSOR = re.compile(r"__\w+_(sse|ssse|avx|evex|erms|fma)")


def instructions_in(profile: Iterable[str]) -> int:
    """Sums the lines of a Callgrind profile, less the functions that depend on the processor."""
    total, counts = 0, False
    lines = iter(profile)
    for line in lines:
        if line.startswith("fn="):
            counts = not _CHOSEN_BY_PROCESSOR.match(line.removeprefix("fn="))
        elif line.startswith("calls="):
            # The next line repeats the callee's cost.
            next(lines)
        elif counts and line[:1].isdigit():
            total += int(line.split()[1])
    return total


def count(flags: list[str], modules: Iterable[Path], folder: Path) -> int:
    profile = folder / "profile"
    callgrind: Command = [
        tool("valgrind"),
        "--tool=callgrind",
        "--quiet",
        "--compress-strings=no",
        "--compress-pos=no",
        f"--toggle-collect={_ENTRY}",
        f"--callgrind-out-file={profile}",
    ]
    command: Command = [WHITTLE, "-j1", *flags, *modules, "-o", f"{folder}/optimized/"]
    subprocess.run([*callgrind, *command], check=True)
    total = instructions_in(profile.read_text().splitlines())
    if total == 0:
        sys.exit(f"nothing was counted: {WHITTLE} has no function {_ENTRY}")
    return total


def measure() -> dict[str, int]:
    counts = {}
    with tempfile.TemporaryDirectory() as scratch:
        for shaders, (seeds, size) in _SHADERS.items():
            folder = Path(scratch, shaders)
            modules = compile_shaders(seeds, folder, size)
            for passes, flags in _PASSES.items():
                counts[f"{passes} on {shaders} shaders"] = count(flags, modules, folder)
    return counts


def over_budget(counts: dict[str, int], budget: dict[str, int]) -> list[str]:
    return [name for name, spent in counts.items() if spent > budget[name] * (1 + MARGIN)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="make today's counts the budget")
    options = parser.parse_args()
    counts = measure()
    if options.update:
        BUDGET.write_text(json.dumps(counts, indent=2) + "\n")
    budget = json.loads(BUDGET.read_text())
    rows = [
        [name, f"{spent:,}", f"{budget[name]:,}", f"{spent / budget[name] - 1:+.2%}"]
        for name, spent in counts.items()
    ]
    print_table(["Run", "Instructions", "Budget", "Change"], rows)
    if names := over_budget(counts, budget):
        sys.exit(
            f"More than {MARGIN:.0%} over budget: {', '.join(names)}.\n"
            "If the change is worth that, or the shader generator has changed, run\n"
            f"`./dev bench spirv_budget --update` and commit bench/{BUDGET.name}."
        )


if __name__ == "__main__":
    main()
