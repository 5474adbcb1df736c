"""Whittle's validator beside SPIRV-Tools', in process: verdicts, speed, and growth with size.

Fails where a valid module is refused, under 99% of the damaged ones that SPIRV-Tools refuses are
refused, or ten times the size takes more than 15 times as long.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import spirv_growth
from devtool.paths import BUILD
from harness import corpora
from harness.damage import damage
from harness.table import print_table
from harness.tools import Command

_CLIENT = BUILD / "bin" / "validator-client"
_ENVIRONMENT = re.compile(r"\.((?:spv|vulkan|opencl|opengl)\d\.\d\w*(?:\.\d)?)\.spv$")
_LEAST_CAUGHT = 0.99
_BATCH = 1000
# A shorter time is mostly the cost of a first call.
_LEAST_SECONDS = 0.0001


@dataclass(frozen=True)
class Result:
    module: Path
    seconds: float
    verdict: str
    peer_seconds: float = 0
    peer_verdict: str = ""

    @property
    def is_missed(self) -> bool:
        return self.peer_verdict == "invalid" != self.verdict

    @property
    def is_refused_by_us_alone(self) -> bool:
        return self.verdict == "invalid" != self.peer_verdict


def run_client(sides: str, flags: list[str], modules: list[Path]) -> list[Result]:
    """A module on which SPIRV-Tools crashes is left out."""
    results = []
    while modules:
        command: Command = [_CLIENT, sides, *flags, "--", *modules[:_BATCH]]
        client = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if client.returncode > 0 or (client.returncode < 0 and sides == "ours"):
            sys.exit(f"the client fails with {client.returncode} from {modules[0]} on")
        lines = client.stdout.splitlines()
        for module, line in zip(modules, lines, strict=False):
            seconds, verdict, *peer = line.split()
            peer_seconds, peer_verdict = peer or ("0", "")
            results.append(
                Result(module, float(seconds), verdict, float(peer_seconds), peer_verdict)
            )
        modules = modules[len(lines) + (client.returncode < 0) :]
    return results


def judge(sides: str, modules: list[Path], options: argparse.Namespace) -> list[Result]:
    """A module named NAME.ENV.spv is validated for that environment, with no other option."""
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for module in modules:
        named = _ENVIRONMENT.search(module.name)
        groups[(named[1],) if named else (options.env, "--scalar-block-layout")].append(module)
    return [each for flags, group in groups.items() for each in run_client(sides, [*flags], group)]


def verdict_columns(results: list[Result]) -> list[object]:
    refused = sum(each.peer_verdict == "invalid" for each in results)
    missed = sum(each.is_missed for each in results)
    share = f"{1 - missed / refused:.2%}" if refused else "-"
    alone = sum(each.is_refused_by_us_alone for each in results)
    partial = sum(each.verdict == "partial" for each in results)
    return [len(results), refused, missed, share, alone, partial]


def as_given(name: str, modules: list[Path], options: argparse.Namespace) -> list[Result]:
    results = judge("both", modules, options)
    for each in results:
        if each.is_refused_by_us_alone or (each.is_missed and options.verbose):
            print(f"{name}: {each.module.name} is {each.verdict}, and {each.peer_verdict} there")
    return results


def damaged(valid: list[Path], options: argparse.Namespace) -> list[Result]:
    results = []
    for first in range(0, options.damage, _BATCH):
        with tempfile.TemporaryDirectory() as scratch:
            copies = []
            for seed in range(first, min(first + _BATCH, options.damage)):
                module = random.Random(seed).choice(valid)
                copies.append(Path(scratch, f"{seed}-{module.name}"))
                damage(module, copies[-1], seed)
            batch = judge("both", copies, options)
            for each in batch:
                if each.is_missed or each.is_refused_by_us_alone:
                    options.keep.mkdir(parents=True, exist_ok=True)
                    shutil.copy(each.module, options.keep)
            results += batch
    return results


def speed_columns(results: list[Result]) -> list[str]:
    """On the modules that both accept, since a refusal ends early."""
    valid = [each for each in results if "invalid" not in (each.verdict, each.peer_verdict)]
    ours, peer = sum(each.seconds for each in valid), sum(each.peer_seconds for each in valid)
    return [f"{peer:.3f} s", f"{ours:.4f} s", f"{peer / ours:.0f}x"] if valid else ["-"] * 3


def grows_slowly(repeats: int = 9) -> bool:
    rows, worst = [], 0.0
    flags = ["spv1.6", *spirv_growth.NO_LIMITS]
    for case in spirv_growth.cases("-O"):
        if case.flag != "-O":
            continue
        # A process each: in a shared one, only the smaller size would find its memory mapped.
        modules = spirv_growth.both_sizes(case) * repeats
        results = [each for module in modules for each in run_client("ours", flags, [module])]
        if any(each.verdict == "invalid" for each in results):
            sys.exit(f"{case.title} is refused")
        usual, large = (min(each.seconds for each in results[first::2]) for first in (0, 1))
        growth = large / max(usual, _LEAST_SECONDS)
        worst = max(worst, growth)
        rows.append(
            [case.title.removesuffix(" -O").rstrip(","), f"{usual * 1000:.2f} ms", f"{growth:.1f}x"]
        )
    print_table(["Shape", "CPU", f"At {spirv_growth.SCALE}x"], rows)
    return worst <= spirv_growth.MAX_GROWTH


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("folders", nargs="*", type=Path, help="in place of the corpora")
    parser.add_argument("--env", default="vulkan1.3", help="where a module's name gives none")
    parser.add_argument("--damage", type=int, default=5000, help="copies with one word changed")
    parser.add_argument("--growth", action="store_true", help="measure only the growth")
    parser.add_argument("--verbose", action="store_true", help="name the missed modules too")
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="for such copies")
    return parser.parse_args()


def main() -> int:
    options = _parse_options()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    if options.growth:
        return 0 if grows_slowly() else 1
    sets = {folder.name: sorted(folder.rglob("*.spv")) for folder in options.folders}
    rows, has_failed = [], False
    for name, modules in (sets or corpora.selected(options)).items():
        results = as_given(name, modules, options)
        rows.append([name, *verdict_columns(results), *speed_columns(results)])
        has_failed |= any(each.is_refused_by_us_alone for each in results)
        valid = [each.module for each in results if each.verdict == each.peer_verdict == "valid"]
        if valid and options.damage:
            results = damaged(valid, options)
            rows.append([f"{name}, damaged", *verdict_columns(results), "", "", ""])
            refused = [each for each in results if each.peer_verdict == "invalid"]
            has_failed |= sum(not e.is_missed for e in refused) < _LEAST_CAUGHT * len(refused)
    verdicts = ["Modules", "Refused there", "Missed", "Caught", "Refused here alone", "Partial"]
    print_table(["Set", *verdicts, "SPIRV-Tools", "whittle", "Less by"], rows)
    return 1 if has_failed or not rows else 0


if __name__ == "__main__":
    sys.exit(main())
