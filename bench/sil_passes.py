"""Runs single SIL passes beside the toolchain's pass of the same job, and counts what is left."""

import argparse
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import BUILD, ROOT
from harness.swift import whittle_flags
from harness.table import print_table
from harness.tools import Command, failure, in_parallel, tool

WHITTLE_SIL = BUILD / "bin" / "whittle-sil"
STAGES = ROOT / "test" / "sil" / "stages"
PROGRAMS = [
    *(STAGES / f"{name}.swift" for name in ("addresses", "closures", "resources")),
    *sorted((ROOT / "test" / "sil" / "programs").glob("*.swift")),
]
PATTERNS = {
    "boxes": r"= alloc_box ",
    "heap closures": r"= partial_apply (?!.*\[on_stack\])",
    "copies": r"= copy_value |= load \[copy\]|  copy_addr (?!\[take\])",
    "allocations": r"= alloc_ref |= function_ref @\$ss27_allocateUninitializedArray",
    "retains": r"= copy_value |= load \[copy\]|  (?:(?:strong|unowned)_retain|retain_value) ",
}


@dataclass(frozen=True)
class Job:
    ours: str
    theirs: str
    stage: str
    counted: str

    def count(self, sil: Path) -> int:
        return len(re.findall(PATTERNS[self.counted], sil.read_text()))


JOBS = (
    Job("--boxes-to-stack", "-mandatory-allocbox-to-stack", "raw", "boxes"),
    Job("--closure-lifetimes", "-closure-lifetime-fixup", "raw", "heap closures"),
    Job("--forward-copies", "-temp-rvalue-elimination", "canonical", "copies"),
    Job("--hoist-destroys", "-destroy-addr-hoisting", "canonical", "copies"),
    Job("--outline-objects", "-object-outliner", "canonical", "allocations"),
    Job("--lower-ownership", "-ownership-model-eliminator", "canonical", "retains"),
)


def measure(program: Path, jobs: list[Job]) -> Counter[tuple[Job, str]]:
    """Counts for each job that the toolchain can do on this program's SIL."""
    counts: Counter[tuple[Job, str]] = Counter()
    sil_opt: Command = [tool("swift-frontend"), "-sil-opt", "-module-name", "main"]
    sil_opt = [*sil_opt, "-disable-symbolication"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for stage, flags in (("raw", ["--raw"]), ("canonical", [])):
            if all(job.stage != stage for job in jobs):
                continue
            if fault := failure(
                WHITTLE_SIL, "emit", *flags, *whittle_flags(program), program, "-o", folder / stage
            ):
                sys.exit(f"{program}: {fault}")
        for job in jobs:
            before, ours, theirs = folder / job.stage, folder / "ours", folder / "theirs"
            if failure(*sil_opt, job.theirs, before, "-o", theirs):
                continue
            fault = failure(WHITTLE_SIL, "opt", job.ours, before, "-o", ours)
            if fault := fault or failure(*sil_opt, ours, "-o", folder / "verified"):
                print(f"{program.name} {job.ours}: {fault}", flush=True)
                counts[job, "faults"] += 1
                continue
            counts[job, "programs"] += 1
            for column, sil in (("before", before), ("whittle", ours), ("toolchain", theirs)):
                counts[job, column] += job.count(sil)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, default=PROGRAMS, help="Swift files")
    parser.add_argument("--only", choices=[job.ours[2:] for job in JOBS], action="append")
    options = parser.parse_args()
    jobs = [job for job in JOBS if not options.only or job.ours[2:] in options.only]
    counts = in_parallel(lambda program: measure(program, jobs), options.programs)
    total = sum(counts, Counter[tuple[Job, str]]())
    columns = ("programs", "before", "whittle", "toolchain", "faults")
    print_table(
        ("pass", "toolchain's pass", "left", *columns),
        [(j.ours, j.theirs, j.counted, *(total[j, column] for column in columns)) for j in jobs],
    )
    return int(any(total[job, "faults"] for job in JOBS))


if __name__ == "__main__":
    sys.exit(main())
