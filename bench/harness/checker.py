"""Runs `whittle check` on folders of modules."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import BUILD

# One thread makes lavapipe run workgroups in order, and each shader is compiled only once, so
# neither its cache nor LLVM's optimizer would repay its cost.
_LAVAPIPE_SETTINGS = {
    "LP_NUM_THREADS": "0",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "GALLIVM_PERF": "nopt",
}


@dataclass(frozen=True)
class Result:
    verdict: str
    detail: str

    def __str__(self) -> str:
        return f"{self.verdict}: {self.detail}"


def compare_folders(
    first: Path, second: Path, *flags: str, subgroup_size: int = 4
) -> dict[str, Result]:
    """The result for each module in the first folder, by its file name.

    `subgroup_size` is lavapipe's; the smallest compiles fastest.
    """
    process = subprocess.run(
        [BUILD / "bin" / "whittle-check", *flags, first, second],
        env=_LAVAPIPE_SETTINGS | {"LP_NATIVE_VECTOR_WIDTH": str(32 * subgroup_size)} | os.environ,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    rows = [line.split(": ", 2) for line in process.stdout.splitlines()]
    if len(rows) != len(list(first.glob("*.spv"))):
        raise RuntimeError(f"whittle-check left modules out: {process.stderr}")
    return {name: Result(verdict, detail) for name, verdict, detail in rows}
