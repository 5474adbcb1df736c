"""Many modules in one batch: its time, its peak memory, and what a second core gains."""

import argparse
import hashlib
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import corpora
from harness.table import print_table
from harness.tools import CORES, WHITTLE, Command, tool

_MODULES_A_FOLDER = 1000
_MAX_MEGABYTES = 100


def fill(folder: Path, modules: list[Path], count: int) -> None:
    """Repeats are hard links, which take no space."""
    for index, module in zip(range(count), itertools.cycle(modules), strict=False):
        path = place(folder, index)
        path.parent.mkdir(parents=True, exist_ok=True)
        if index < len(modules):
            shutil.copy(module, path)
        else:
            path.hardlink_to(place(folder, index % len(modules)))


def place(folder: Path, index: int) -> Path:
    return folder / str(index // _MODULES_A_FOLDER) / f"{index}.spv"


@dataclass(order=True)
class Usage:
    wall: float
    cpu: float
    megabytes: float


def measure(folder: Path, output: Path, jobs: int) -> Usage:
    # Writing back the files of an earlier run would take a core from this one.
    os.sync()
    report = folder.with_name("usage")
    timer: Command = [tool("time"), "--format=%e %U %S %M", f"--output={report}"]
    subprocess.run([*timer, WHITTLE, "-O", f"-j{jobs}", folder, "-o", output], check=True)
    wall, user, system, kilobytes = map(float, report.read_text().split())
    return Usage(wall, user + system, kilobytes * 1024 / 1e6)


def median(usages: list[Usage]) -> Usage:
    return sorted(usages)[(len(usages) - 1) // 2]


def digest(output: Path, count: int) -> bytes:
    summary = hashlib.sha1()
    for index in range(count):
        summary.update(place(output, index).read_bytes())
    return summary.digest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.set_defaults(corpus="samples")
    parser.add_argument("--count", type=int, default=100_000, help="modules in the batch")
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many is shown")
    options = parser.parse_args()
    modules = corpora.selected(options).get(options.corpus)
    if not modules:
        return
    runs: dict[int, list[Usage]] = {jobs: [] for jobs in sorted({1, 2, CORES})}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "in"
        fill(folder, modules, options.count)
        # Outputs stay until the end, since a file system is slower just after it has freed many.
        for turn, jobs in itertools.product(range(options.rounds), runs):
            runs[jobs].append(measure(folder, folder.with_name(f"{turn}-{jobs}"), jobs))
        if len({digest(folder.with_name(f"0-{jobs}"), options.count) for jobs in runs}) != 1:
            sys.exit("the outputs depend on the number of threads")

    rows = []
    for jobs, usages in runs.items():
        usage = median(usages)
        gain = median(runs[1]).wall / usage.wall
        times = [f"{usage.wall:.2f} s", f"{usage.cpu:.2f} s", f"{usage.cpu / usage.wall:.2f}"]
        rows.append([jobs, *times, f"{usage.megabytes:.1f} MB", f"{gain:.2f}x"])
    print(f"{options.count:,} modules, in {tempfile.gettempdir()} (set TMPDIR for another disk).")
    print("The gain is by the clock, so it counts only if about one core was busy for each thread.")
    print_table(["Threads", "Clock", "CPU", "Busy cores", "Peak memory", "Gain"], rows)
    if any(usage.megabytes >= _MAX_MEGABYTES for usages in runs.values() for usage in usages):
        sys.exit(f"a run took {_MAX_MEGABYTES} MB or more")


if __name__ == "__main__":
    main()
