"""Judges `whittle sil lint` on seeded Swift loops, each labelled by how its instructions grow.

A program is built with `swiftc -O -wmo`, and Callgrind counts each case at N and 4N. The growth is
4 for a linear case, and tends to 16 for a quadratic one. A cheap copy shows only at a large N, so a
case is run at ever larger N until it proves quadratic or the sizes end.
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import swift
from harness.random_loops import MARKER, PlacedCase, Program, make_case, make_program
from harness.table import print_table
from harness.tools import CACHE

RULE = "buffer-copy-in-loop"
LEAST_FOUND = 0.85
MOST_FLAGGED = 0.02
CASES_PER_PROGRAM = 40

SIZES = (256, 1024, 4096)
# A growth between these two, at the last size, is unclear.
MOST_LINEAR = 5.0
LEAST_QUADRATIC = 7.0

ENVIRONMENT = {
    "SWIFT_DETERMINISTIC_HASHING": "1",
    # Callgrind counts `rep movsb` once per byte, but a vector loop once per dozen bytes or so.
    # Using it for all but short copies makes the copy of a String or Data stand out at a small N.
    "GLIBC_TUNABLES": "glibc.cpu.x86_rep_movsb_threshold=1024",
}


@dataclass(frozen=True)
class Growth:
    """The instructions at `4 * n`, divided by those at `n`."""

    n: int
    factor: float

    @property
    def label(self) -> str:
        if self.factor >= LEAST_QUADRATIC:
            return "quadratic"
        return "linear" if self.factor <= MOST_LINEAR else "unclear"


@dataclass(frozen=True)
class Outcome:
    """`findings` has the lines that the linter reported in the case."""

    file: str
    placed: PlacedCase
    growth: Growth
    findings: list[int]

    @property
    def is_missed(self) -> bool:
        is_found = any(line in self.placed.loop for line in self.findings)
        return self.growth.label == "quadratic" and not is_found

    @property
    def is_false_alarm(self) -> bool:
        return self.growth.label == "linear" and bool(self.findings)


def count_instructions(binary: Path, runs: Sequence[tuple[int, int]]) -> list[int]:
    """Runs each pair of a case's number and a size, all in one process."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile"
        options = ["--tool=callgrind", f"--dump-before={MARKER}", f"--callgrind-out-file={profile}"]
        subprocess.run(
            ["valgrind", "--quiet", *options, binary, *(f"{case}:{n}" for case, n in runs)],
            env=os.environ | ENVIRONMENT,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        # Dumps are numbered from 1, and the odd ones hold the driver's work between the runs.
        dumps = [Path(f"{profile}.{2 * run + 2}").read_text() for run in range(len(runs))]
    return [int(re.findall(r"^totals: (\d+)", dump, re.MULTILINE)[0]) for dump in dumps]


def measure_at(binary: Path, numbers: Sequence[int], n: int) -> dict[int, Growth]:
    # The first run pays for lazy binding and metadata. A run of size 1 frees what the one before
    # it left in a global, and the second such run gives the cost that does not depend on the size.
    sizes = (32, 1, 1, n, 1, 4 * n)
    counts = iter(count_instructions(binary, [(case, size) for case in numbers for size in sizes]))
    growths = {}
    for number in numbers:
        _, _, fixed, small, _, large = (next(counts) for _ in sizes)
        # The floor keeps noise from counting as growth where the loop was optimized away.
        growths[number] = Growth(n, round((large - fixed) / max(small - fixed, n), 2))
    return growths


def measure(program: Program, source: Path) -> dict[int, Growth]:
    growths: dict[int, Growth] = {}
    numbers = [placed.case.number for placed in program.cases]
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "loops"
        swift.run("swiftc", "-O", "-wmo", "-suppress-warnings", source, "-o", binary)
        for n in SIZES:
            growths |= measure_at(binary, numbers, n)
            numbers = [number for number in numbers if growths[number].label != "quadratic"]
    return growths


@cache
def method() -> str:
    """What a measurement depends on, beside the source."""
    return f"{swift.run('swiftc', '--version').stdout} {SIZES} {LEAST_QUADRATIC} {ENVIRONMENT}"


def cached_growths(program: Program, source: Path) -> dict[int, Growth]:
    digest = hashlib.sha256((method() + program.source).encode()).hexdigest()[:20]
    entry = CACHE / "loop-growth" / f"{digest}.json"
    if not entry.exists():
        print(f"Measuring {source.name}", file=sys.stderr, flush=True)
        rows = [
            (case, growth.n, growth.factor) for case, growth in measure(program, source).items()
        ]
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_text(json.dumps(rows))
    return {case: Growth(n, factor) for case, n, factor in json.loads(entry.read_text())}


def lint(source: Path) -> list[int]:
    process = swift.run(swift.WHITTLE, "lint", "--json", source, check=False)
    if process.returncode not in (0, 1) or not process.stdout:
        raise RuntimeError(f"whittle failed on {source}:\n{process.stderr[:2000]}")
    findings = json.loads(process.stdout)["findings"]
    return [finding["line"] for finding in findings if finding["rule"] == RULE]


def judge(program: Program, source: Path, labels_only: bool) -> list[Outcome]:
    source.write_text(program.source)
    growths = cached_growths(program, source)
    lines = [] if labels_only else lint(source)
    return [
        Outcome(
            source.name,
            placed,
            growths[placed.case.number],
            [line for line in lines if line in placed.lines],
        )
        for placed in program.cases
    ]


def write_labels(outcomes: Sequence[Outcome], path: Path) -> None:
    """A range of lines is given as its first and last."""
    records = [
        {
            "case": outcome.placed.case.number,
            "file": outcome.file,
            "lines": [outcome.placed.lines[0], outcome.placed.lines[-1]],
            "loop": [outcome.placed.loop[0], outcome.placed.loop[-1]],
            "label": outcome.growth.label,
            "growth": outcome.growth.factor,
            "n": outcome.growth.n,
            "axes": outcome.placed.case.axes,
        }
        for outcome in outcomes
    ]
    path.write_text("[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n")


def write_wrong_cases(outcomes: Sequence[Outcome], folder: Path) -> None:
    """Replaces those of an earlier run."""
    for stale in [*folder.glob("missed-*.swift"), *folder.glob("flagged-*.swift")]:
        stale.unlink()
    for outcome in outcomes:
        if not (outcome.is_missed or outcome.is_false_alarm):
            continue
        case, growth, loop = outcome.placed.case, outcome.growth, outcome.placed.loop
        head = [
            f"{growth.label}: {growth.factor} times the instructions from N = {growth.n} to 4N",
            f"Measured in {outcome.file}, where the loop is on lines {loop[0]} to {loop[-1]}.",
            f"Lines with findings there: {', '.join(map(str, outcome.findings)) or 'none'}",
            *(f"{axis}: {value}" for axis, value in case.axes.items()),
        ]
        name = f"{'missed' if outcome.is_missed else 'flagged'}-{case.number}.swift"
        (folder / name).write_text(make_program([case], head).source)


def print_labels(outcomes: Sequence[Outcome]) -> None:
    labels = ("quadratic", "linear", "unclear")
    counts = Counter((each.placed.case.axes["intent"], each.growth.label) for each in outcomes)
    rows = [[meant, *(counts[meant, label] for label in labels)] for meant in ("slow", "fine")]
    print_table(["Meant to be", *labels], rows)


def print_breakdown(title: str, labelled: Sequence[Outcome], wrong: Sequence[Outcome]) -> None:
    """Lists the axis values of the wrong verdicts, on each axis from the most frequent."""
    if not wrong:
        return
    rows = []
    for axis in wrong[0].placed.case.axes:
        totals = Counter(outcome.placed.case.axes[axis] for outcome in labelled)
        errors = Counter(outcome.placed.case.axes[axis] for outcome in wrong)
        rows += [[axis, value, count, totals[value]] for value, count in errors.most_common()]
    print_table(["Axis", "Value", title, "Of"], rows)


def print_verdicts(outcomes: Sequence[Outcome]) -> bool:
    """Returns whether the linter meets both targets."""
    quadratic = [outcome for outcome in outcomes if outcome.growth.label == "quadratic"]
    linear = [outcome for outcome in outcomes if outcome.growth.label == "linear"]
    missed = [outcome for outcome in outcomes if outcome.is_missed]
    flagged = [outcome for outcome in outcomes if outcome.is_false_alarm]
    print_breakdown("Missed", quadratic, missed)
    print_breakdown("Flagged", linear, flagged)

    def row(name: str, count: int, total: int, target: str) -> list[object]:
        return [name, count, total, f"{count / total:.1%}" if total else "", target]

    found = len(quadratic) - len(missed)
    unclear = len(outcomes) - len(quadratic) - len(linear)
    print_table(
        ["Cases", "Count", "Of", "Share", "Target"],
        [
            row("Quadratic, found", found, len(quadratic), f"at least {LEAST_FOUND:.0%}"),
            row("Linear, flagged", len(flagged), len(linear), f"at most {MOST_FLAGGED:.0%}"),
            row(f"Unclear (growth {MOST_LINEAR} to {LEAST_QUADRATIC})", unclear, len(outcomes), ""),
        ],
    )
    return found >= LEAST_FOUND * len(quadratic) and len(flagged) <= MOST_FLAGGED * len(linear)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=320, help="the number of cases")
    parser.add_argument("--jobs", type=int, default=1, help="programs to work on at once")
    parser.add_argument("--labels-only", action="store_true", help="do not run the linter")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the programs, their labels and the wrong verdicts"
    )
    options = parser.parse_args()
    swift.require_swift()
    if not shutil.which("valgrind"):
        print("Left out: this benchmark needs valgrind on the PATH.")
        return

    cases = [make_case(options.seed, number) for number in range(options.count)]
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(options.jobs) as pool:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)

        def judge_from(first: int) -> list[Outcome]:
            program = make_program(cases[first : first + CASES_PER_PROGRAM])
            source = folder / f"loops{first // CASES_PER_PROGRAM}.swift"
            return judge(program, source, options.labels_only)

        batches = pool.map(judge_from, range(0, len(cases), CASES_PER_PROGRAM))
        outcomes = [outcome for batch in batches for outcome in batch]

    print_labels(outcomes)
    if options.keep:
        write_labels(outcomes, options.keep / "labels.json")
    if options.labels_only:
        return
    if options.keep:
        write_wrong_cases(outcomes, options.keep)
    sys.exit(0 if print_verdicts(outcomes) else 1)


if __name__ == "__main__":
    main()
