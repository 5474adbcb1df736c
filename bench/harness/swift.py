"""Runs Whittle's SIL front end and the Swift toolchain."""

import argparse
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

from devtool.paths import BUILD, ROOT

WHITTLE = BUILD / "bin" / "whittle-sil"
PROGRAMS = sorted((ROOT / "test" / "sil" / "programs").glob("*.swift"))

Process = subprocess.CompletedProcess[str]


def require_swift() -> None:
    if not shutil.which("swiftc"):
        print("Left out: this benchmark needs swiftc on the PATH.")
        sys.exit(0)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth program")


def run(*command: str | Path, check: bool = True) -> Process:
    process = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if check and process.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{process.stderr[:2000]}")
    return process


def timed_run(*command: str | Path) -> tuple[float, Process]:
    """The CPU time is that of the command and all that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    process = run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, process


def cpu_seconds(*command: str | Path) -> float:
    return timed_run(*command)[0]


def swiftc_flags(source: Path) -> list[str]:
    has_entry_type = re.search(r"^@main\b", source.read_text(), re.MULTILINE)
    return ["-parse-as-library"] if has_entry_type else []


def whittle_flags(source: Path) -> list[str]:
    return [f"--swiftc-flag={flag}" for flag in swiftc_flags(source)]


def emit(source: Path, folder: Path) -> Path:
    sil = folder / f"{source.stem}.sil"
    run(WHITTLE, "emit", *whittle_flags(source), source, "-o", sil)
    return sil


def sil_opt(sil: Path, *flags: str | Path) -> list[str | Path]:
    """The command of the toolchain's optimizer, which verifies what it reads."""
    return ["swift-frontend", "-sil-opt", "-module-name", "main", sil, *flags]
