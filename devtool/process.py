"""Runs the programs that ./dev is made of."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from devtool.paths import BUILD, DEPS, TOOLS, VENV

CORES = len(os.sched_getaffinity(0))


class DevError(Exception):
    """A step failed. The message says which."""


def environment() -> dict[str, str]:
    """The caller's environment, with the installed packages in front."""
    search_path = [str(VENV / "bin"), str(TOOLS / "bin"), os.environ.get("PATH", os.defpath)]
    return os.environ | {
        "PATH": os.pathsep.join(search_path),
        "WHITTLE_BUILD": str(BUILD),
        "WHITTLE_DEPS": str(DEPS),
    }


def say(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


def run(
    *command: str | Path,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
) -> None:
    """Runs a command on our own standard streams."""
    _run(command, cwd=cwd, env=env or {}, stdin=None, stdout=None)


def run_step(
    *command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None
) -> None:
    """Runs a set-up step, leaving standard input and output to the program that follows it."""
    _run(command, cwd=cwd, env=env or {}, stdin=subprocess.DEVNULL, stdout=sys.stderr.fileno())


def _run(
    command: tuple[str | Path, ...],
    cwd: Path | None,
    env: dict[str, str],
    stdin: int | None,
    stdout: int | None,
) -> None:
    words = [str(word) for word in command]
    try:
        status = subprocess.call(
            words, cwd=cwd, env=environment() | env, stdin=stdin, stdout=stdout
        )
    except OSError as error:
        raise DevError(f"cannot run {words[0]}: {error.strerror}") from error
    if status != 0:
        raise DevError(f"`{shlex.join(words)}` ended with status {status}")
