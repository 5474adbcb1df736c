"""Configures and builds with CMake's presets."""

import subprocess
from pathlib import Path

from devtool.install import build_prefixes, installed_state
from devtool.paths import BUILD, PYTHON, ROOT
from devtool.process import run_step


def build(*targets: str, preset: str = "release", unit_tests: bool = False) -> Path:
    """Builds the targets, or everything, and returns the build folder."""
    folder = _configure(preset, unit_tests)
    run_step("cmake", "--build", folder, *(["--target", *targets] if targets else []))
    return folder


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
        f"-DCMAKE_PREFIX_PATH={';'.join(map(str, build_prefixes()))}",
        f"-DPython3_EXECUTABLE={PYTHON}",
        f"-DWHITTLE_TESTS={'ON' if unit_tests else 'OFF'}",
    ]
    # CMake looks again for an optional package that it missed only when it is run again.
    wanted = "\n".join([*options, installed_state(), (ROOT / "CMakePresets.json").read_text()])
    stamp = folder / "configured.txt"
    if (folder / "build.ninja").exists() and stamp.exists() and stamp.read_text() == wanted:
        return folder
    run_step("cmake", "--log-level=WARNING", "--no-warn-unused-cli", *options, cwd=ROOT)
    stamp.write_text(wanted)
    return folder
