"""Runs `whittle check` on folders of modules, and on pipelines."""

import os
import platform
import subprocess
import tempfile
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
DEBIANS_LAVAPIPE = f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"


@dataclass(frozen=True)
class Result:
    verdict: str
    detail: str

    def __str__(self) -> str:
        return f"{self.verdict}: {self.detail}"


def lavapipe_environment(subgroup_size: int) -> dict[str, str]:
    return _LAVAPIPE_SETTINGS | {"LP_NATIVE_VECTOR_WIDTH": str(32 * subgroup_size)} | os.environ


def _check(arguments: list[str | Path], env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    command = [BUILD / "bin" / "whittle-check", *arguments]
    return subprocess.run(
        command, env=env, capture_output=True, text=True, errors="replace", check=False
    )


def compare_pipelines(first: list[Path], second: list[Path], *flags: str) -> Result:
    process = _check([*flags, *first, "--against", *second], lavapipe_environment(subgroup_size=4))
    verdict, colon, detail = process.stdout.strip().partition(": ")
    if not colon:
        raise RuntimeError(f"whittle-check gave no verdict: {process.stderr}")
    return Result(verdict, detail)


def compare_folders(
    first: Path, second: Path, *flags: str, subgroup_size: int = 4, driver: str | None = None
) -> dict[str, Result]:
    """The result for each module in the first folder, by its file name.

    `subgroup_size` is lavapipe's; the smallest compiles fastest. `driver` is the manifest of a
    Vulkan driver to use in place of the usual one.
    """
    env = lavapipe_environment(subgroup_size)
    process = _check([*flags, first, second], env | ({"VK_DRIVER_FILES": driver} if driver else {}))
    rows = [line.split(": ", 2) for line in process.stdout.splitlines()]
    if len(rows) != len(list(first.glob("*.spv"))):
        raise RuntimeError(f"whittle-check left modules out: {process.stderr}")
    return {name: Result(verdict, detail) for name, verdict, detail in rows}


def compare_past_crashes(first: Path, second: Path, *flags: str) -> dict[str, Result]:
    """As `compare_folders`, but a pair that crashes the driver is tried on Debian's lavapipe.

    Lavapipe crashes on a few valid shaders, and its two versions seldom on the same
    one. The crash stands unless the other version finds the pair the same in every round.
    """
    results = compare_folders(first, second, *flags)
    crashed = [name for name, result in results.items() if "crashed the driver" in result.detail]
    if not crashed:
        return results
    with tempfile.TemporaryDirectory() as scratch:
        for name in crashed:
            Path(scratch, name).symlink_to((first / name).resolve())
        again = compare_folders(Path(scratch), second, *flags, driver=DEBIANS_LAVAPIPE)
    return results | {
        name: result
        for name, result in again.items()
        if result.verdict == "same" and "stopped" not in result.detail
    }
