"""Finds and runs whittle and the outside tools."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from devtool import process
from devtool.paths import BUILD, TOOLS

T = TypeVar("T")
R = TypeVar("R")

WHITTLE = BUILD / "bin" / "whittle"
CACHE = BUILD / "bench-cache"
CORES = process.CORES

Command = list[str | Path]


@dataclass(frozen=True)
class Problem:
    text: str
    # Otherwise the shader could not be tested in full, whatever the optimizer did.
    is_fault: bool = True


def tool(name: str) -> str:
    """The path of an outside program, preferring the one that ./dev installed."""
    found = shutil.which(name, path=TOOLS / "bin") or shutil.which(name)
    if not found:
        sys.exit(f"{name} is missing; run this through ./dev")
    return found


def failure(*command: str | Path, timeout: float = 600) -> str | None:
    """Runs a command. Returns nothing if it succeeds, and otherwise one line on what went wrong."""
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        return f"no result after {timeout:g} s"
    if result.returncode == 0:
        return None
    first_line = (result.stderr or result.stdout).strip().partition("\n")[0]
    return f"status {result.returncode}: {first_line}"


def invalidity(module: Path, *flags: str) -> str | None:
    """What spirv-val holds against a module."""
    return failure(tool("spirv-val"), "--scalar-block-layout", *flags, module)


def in_parallel(function: Callable[[T], R], items: Iterable[T], jobs: int = CORES) -> list[R]:
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(function, items))
