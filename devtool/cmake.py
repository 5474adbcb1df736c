"""Configures and builds with CMake's presets."""

import os
import subprocess
from pathlib import Path

from devtool.install import build_prefixes, installed_state
from devtool.paths import BUILD, DEPS, PYTHON, ROOT
from devtool.process import environment, run_step
from devtool.targets import TARGETS


def build(*targets: str, preset: str = "release", unit_tests: bool = False) -> Path:
    """Builds the targets, or everything, and returns the build folder."""
    folder = _configure(preset, unit_tests)
    run_step(
        "cmake",
        "--build",
        folder,
        *(["--target", *targets] if targets else []),
        env=toolchain_path(preset),
    )
    return folder


def toolchain_path(preset: str) -> dict[str, str]:
    """A toolchain from conda-forge is on the PATH only for its own builds."""
    programs = DEPS / preset / "bin"
    return {"PATH": f"{programs}{os.pathsep}{environment()['PATH']}"} if programs.exists() else {}


def generate_headers(preset: str) -> Path:
    """Builds only what a tool needs to parse every source, and returns the build folder."""
    folder = _configure(preset, unit_tests=True)
    query = ["ninja", "-t", "targets", "rule", "CUSTOM_COMMAND"]
    outputs = subprocess.check_output(query, cwd=folder, text=True).splitlines()
    run_step("ninja", *(name for name in outputs if name.endswith((".h", ".inc"))), cwd=folder)
    return folder


def _configure(preset: str, unit_tests: bool) -> Path:
    folder = BUILD if preset == "release" else BUILD / preset
    options = [
        f"--preset={preset}",
        f"-B{folder}",
    ]
    if preset not in TARGETS:
        options += [
            f"-DCMAKE_PREFIX_PATH={';'.join(map(str, build_prefixes()))}",
            f"-DPython3_EXECUTABLE={PYTHON}",
            f"-DWHITTLE_TESTS={'ON' if unit_tests else 'OFF'}",
        ]
    # CMake looks again for an optional package that it missed only when it is run again.
    wanted = "\n".join([*options, installed_state(), (ROOT / "CMakePresets.json").read_text()])
    stamp = folder / "configured.txt"
    if (folder / "build.ninja").exists() and stamp.exists() and stamp.read_text() == wanted:
        return folder
    run_step(
        "cmake",
        "--log-level=WARNING",
        "--no-warn-unused-cli",
        *options,
        cwd=ROOT,
        env=toolchain_path(preset),
    )
    stamp.write_text(wanted)
    return folder
