"""Times `whittle sil lint` on Swift packages against their release builds, both from nothing."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import ROOT
from harness import swift
from harness.table import print_table

MOST_TIME = 1.5
MOST_OWN_SHARE = 0.1

MANIFEST = """// swift-tools-version: 5.9
import PackageDescription
let package = Package(name: "samples", targets: [{targets}])
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    own_cpu_seconds: float
    all_cpu_seconds: float


def timed(*command: str | Path) -> Run:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # Only until the process is reaped does the system tell its time apart from its children's.
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.perf_counter() - start
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    user, system, *children = (int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[11:15])
    process.wait()
    return Run(seconds, user + system, user + system + sum(children))


def sample_package(folder: Path) -> Path:
    """A package with one target for each of the linter's test files."""
    sources = sorted((ROOT / "test" / "sil" / "lint").glob("*.swift"))
    for source in sources:
        (folder / "Sources" / source.stem).mkdir(parents=True)
        shutil.copy(source, folder / "Sources" / source.stem)
    targets = ", ".join(f'.target(name: "{source.stem}")' for source in sources)
    (folder / "Package.swift").write_text(MANIFEST.format(targets=targets))
    return folder


def measure(package: Path, scratch: Path) -> tuple[list[str], bool]:
    """A row of the table, and whether it meets the targets."""
    report = scratch / "report.json"
    for_package = ["--package-path", str(package), "--scratch-path"]
    # This fills SwiftPM's caches of manifests and repositories, so that neither run pays for them.
    swift.run("swift", "package", *for_package, scratch / "first", "resolve")
    build = timed("swift", "build", "-c", "release", *for_package, scratch / "build")
    flags = ["--json", "-o", str(report), "--scratch-path", str(scratch / "lint")]
    lint = timed(swift.WHITTLE, "lint", package, *flags)
    if not report.exists():
        raise RuntimeError(f"{package} does not build")
    found = json.loads(report.read_text())
    ratio = lint.seconds / build.seconds
    share = lint.own_cpu_seconds / lint.all_cpu_seconds
    counts = [found["summary"][key] for key in ("loops", "skipped_functions")]
    times = [f"{build.seconds:.1f} s", f"{ratio:.2f}"]
    times += [f"{lint.all_cpu_seconds / build.all_cpu_seconds:.2f}", f"{share:.1%}"]
    row = [package.name, *map(str, counts), str(len(found["findings"])), *times]
    return row, ratio <= MOST_TIME and share < MOST_OWN_SHARE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "packages", nargs="*", type=Path, help="by default, one of the tests' files"
    )
    options = parser.parse_args()
    swift.require_swift()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        packages = options.packages or [sample_package(Path(folder) / "samples")]
        for number, package in enumerate(packages):
            results.append(measure(package.resolve(), Path(folder) / str(number)))
    headers = ["Package", "Loops", "Skipped", "Findings", "Release build", "Lint's time", "Its CPU"]
    print_table([*headers, "Whittle's share"], [row for row, _ in results])
    raise SystemExit(0 if all(is_met for _, is_met in results) else 1)


if __name__ == "__main__":
    main()
