"""Asks AMD's Vulkan driver (RADV) about its machine code. It only compiles, so it needs no GPU."""

import os
import platform
import subprocess
from pathlib import Path

from devtool.paths import BUILD

Statistics = dict[str, int]

RADV_MANIFEST = Path(f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json")
_RADV = {
    "VK_DRIVER_FILES": str(RADV_MANIFEST),
    "RADV_DEBUG": "nocache",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "NODEVICE_SELECT": "1",
}
# Debian's version offers pipeline libraries only on request, and has no mesh shaders.
_FOR_PIPELINES = {"RADV_PERFTEST": "gpl"}


def statistics(modules: list[Path], family: str) -> dict[str, Statistics]:
    """By file name, for the modules that the driver compiles."""
    return _ask(list(map(str, modules)), {"RADV_FORCE_FAMILY": family})


def pipeline_statistics(pipelines: list[list[Path]], family: str) -> dict[str, Statistics]:
    """The sums over each pipeline's stages, by the file name of its first.

    The fragment stage is compiled apart from the others. The driver still links those others.
    """
    arguments = [str(word) for stages in pipelines for word in ("--pipeline", *stages)]
    return _ask(arguments, _FOR_PIPELINES | {"RADV_FORCE_FAMILY": family})


def _ask(arguments: list[str], settings: dict[str, str]) -> dict[str, Statistics]:
    command = [str(BUILD / "bin" / "machine-code-statistics"), *arguments]
    environment = os.environ | _RADV | settings
    result = subprocess.run(command, env=environment, capture_output=True, check=True)
    found = {}
    for line in result.stdout.decode().splitlines():
        path, *pairs = line.split("\t")
        found[Path(path).name] = {name: int(n) for name, n in (pair.split("=") for pair in pairs)}
    return found
