"""`whittle sil build` beside swiftc at the same level: instructions run, and CPU time to build."""

import argparse
import os
import re
import shlex
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import swift

Command = list[str | Path]
SUMMARY = re.compile(r"replaced (\d+) of (\d+) functions")


@dataclass
class Comparison:
    name: str
    replaced: int
    functions: int
    instructions: int
    instruction_ratio: float
    cpu_ratio: float


def count_instructions(command: Command) -> tuple[int, str]:
    """Those under `main`, so without the loader's. Gives what the program prints, too."""
    callgrind = ["--tool=callgrind", "--callgrind-out-file=/dev/null"]
    # SwiftPM gives `main` a second name, and valgrind may know it by either.
    callgrind += [f"--toggle-collect={name}" for name in ("main", f"{Path(command[0]).name}_main")]
    process = swift.run("valgrind", *callgrind, *command)
    count = re.findall(r"I\s+refs:\s+([\d,]+)", process.stderr)[-1]
    return int(count.replace(",", "")), process.stdout


def compare(name: str, builds: list[Command], programs: list[Command]) -> Comparison:
    """Each list has the toolchain's command, and then Whittle's."""
    their_cpu, _ = swift.timed_run(*builds[0])
    our_cpu, build = swift.timed_run(*builds[1])
    if "replaced no function" in build.stdout:
        raise RuntimeError(f"{name} did not go through Whittle:\n{build.stdout}")
    (theirs, expected), (ours, printed) = map(count_instructions, programs)
    if printed != expected:
        raise RuntimeError(f"{name} prints something else when Whittle builds it")
    counts = SUMMARY.findall(build.stdout)
    replaced, functions = (sum(map(int, column)) for column in zip(*counts, strict=True))
    return Comparison(name, replaced, functions, theirs, ours / theirs, our_cpu / their_cpu)


def compare_program(path: Path, level: str, folder: Path) -> Comparison:
    sources = sorted(path.glob("*.swift")) if path.is_dir() else [path]
    flags = [flag for source in sources for flag in swift.swiftc_flags(source)]
    theirs, ours = folder / "a", folder / "b"
    passed_on = [f"--swiftc-flag={flag}" for flag in [level, *flags]]
    builds: list[Command] = [
        ["swiftc", level, "-wmo", "-module-name", "main", *flags, *sources, "-o", theirs],
        [swift.WHITTLE, "build", *passed_on, *sources, "-o", ours],
    ]
    return compare(path.stem, builds, [[theirs], [ours]])


def compare_package(package: Path, command: str, level: str, folder: Path) -> Comparison:
    configuration = "release" if level == "-O" else "debug"
    theirs, ours = folder / f"{package.name}{level}-a", folder / f"{package.name}{level}-b"
    swiftpm: Command = ["swift", "build", "-c", configuration, "--package-path", package]
    whittle: Command = [swift.WHITTLE, "build", package, *(["-O"] if level == "-O" else [])]
    for flag in ("-whole-module-optimization", "-num-threads", str(os.cpu_count())):
        swiftpm += ["-Xswiftc", flag]
    builds = [
        [*swiftpm, "--disable-index-store", "--scratch-path", theirs],
        [*whittle, "--scratch-path", ours],
    ]
    product, *arguments = shlex.split(command)
    programs: list[Command] = [
        [scratch / configuration / product, *arguments] for scratch in (theirs, ours)
    ]
    return compare(package.name, builds, programs)


def print_row(row: Comparison) -> None:
    print(f"{row.name[:30]:32}{row.replaced:6} of {row.functions:<6}{row.instructions:14,}", end="")
    print(f"{row.instruction_ratio:8.3f}{row.cpu_ratio:8.2f}", flush=True)


def print_totals(rows: list[Comparison]) -> None:
    for label, ratios in (
        ("instructions", [row.instruction_ratio for row in rows]),
        ("build CPU", [row.cpu_ratio for row in rows]),
    ):
        print(f"{label}: geometric mean {statistics.geometric_mean(ratios):.3f},", end=" ")
        print(f"best {min(ratios):.3f}, worst {max(ratios):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    swift.add_options(parser)
    parser.add_argument(
        "--programs", type=Path, nargs="+", default=[], help="files, or folders of one module each"
    )
    parser.add_argument(
        "--package",
        nargs=2,
        action="append",
        default=[],
        metavar=("FOLDER", "COMMAND"),
        help="a package, and one of its programs with arguments",
    )
    parser.add_argument("--level", choices=["Onone", "O"], action="append")
    options = parser.parse_args()
    swift.require_swift()
    programs = options.programs or ([] if options.package else swift.PROGRAMS)
    # Otherwise the order of a set, and the work of finding a key, differ from run to run.
    os.environ["SWIFT_DETERMINISTIC_HASHING"] = "1"

    for name in options.level or ["Onone", "O"]:
        level = f"-{name}"
        print(f"\n{level:32}{'replaced':>10}{'swiftc runs':>20}{'ratio':>8}{'build':>8}")
        rows = []
        with tempfile.TemporaryDirectory() as temporary:
            for path in programs[:: options.every]:
                rows.append(compare_program(path, level, Path(temporary)))
                print_row(rows[-1])
            for package, command in options.package:
                rows.append(compare_package(Path(package), command, level, Path(temporary)))
                print_row(rows[-1])
        print_totals(rows)


if __name__ == "__main__":
    main()
