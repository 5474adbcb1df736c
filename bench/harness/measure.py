"""Measures the CPU time and peak memory of one process."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.tools import CACHE, Command, tool


@dataclass(frozen=True)
class Usage:
    succeeded: bool
    cpu_seconds: float


def cpu_usage(*command: str | Path) -> Usage:
    """User and system time together, which a busy machine disturbs far less than the clock."""
    silent = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    process = os.posix_spawn(command[0], command, os.environ, file_actions=silent)
    _, status, usage = os.wait4(process, 0)
    return Usage(status == 0, usage.ru_utime + usage.ru_stime)


def peak_megabytes(*command: str | Path) -> float:
    """Asks GNU time, since a child of this process would start with its parent's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = [tool("time"), "--quiet", "--format=%M", f"--output={report.name}", *command]
        subprocess.run(timed, capture_output=True, check=False)
        return int(report.read()) * 1024 / 1e6


@cache
def empty_program() -> Path:
    """A statically linked program that does nothing: the least that any process costs."""
    CACHE.mkdir(parents=True, exist_ok=True)
    program = CACHE / "empty"
    command: Command = [tool("g++"), "-O2", "-static", "-x", "c", "-", "-o", program]
    subprocess.run(command, input=b"int main(void) { return 0; }", check=True)
    return program
