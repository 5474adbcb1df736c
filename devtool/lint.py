"""Runs every linter over the tree, in parallel."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devtool import cmake
from devtool.paths import PYTHON, ROOT
from devtool.process import CORES, DevError, environment, say
from devtool.targets import windows_flags_for_clang

# The sources of a folder are read as one translation unit, as parsing their headers would otherwise
# take most of the time.
_PRESET = "sanitize"
_INCLUDED_SOURCE = re.compile(r'^#include "(.*\.cpp)"', re.MULTILINE)
_PRINT_INCLUDES = """import nanobind, sysconfig
print(nanobind.include_dir())
print(sysconfig.get_path("include"))"""


def lint(paths: list[str]) -> None:
    """Lints the files under the paths, or all."""
    files = _source_files(paths)
    cpp = [file for file in files if file.endswith((".cpp", ".h", ".hpp"))]
    python = [file for file in files if file.endswith(".py")]
    typed = [file for file in python if not file.startswith("test/")]
    linters = [
        (["clang-format-22", "--dry-run", "--Werror"], cpp),
        (["ruff", "check", "--quiet"], python),
        (["ruff", "format", "--check", "--quiet"], python),
        (["mypy", "--strict"], typed),
    ]
    jobs = [command + inputs for command, inputs in linters if inputs]
    if sources := {ROOT / file for file in cpp if file.endswith(".cpp")}:
        jobs += _tidy_jobs(sources)
    with ThreadPoolExecutor(CORES) as pool:
        failures = list(pool.map(_passes, jobs)).count(False)
    if failures:
        raise DevError(f"{failures} of {len(jobs)} lint jobs failed")
    say(f"{len(cpp)} C++ and {len(python)} Python files are clean")


def _source_files(paths: list[str]) -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    absolute = [str(Path(path).resolve()) for path in paths]
    listing = subprocess.run(command + absolute, cwd=ROOT, stdout=subprocess.PIPE, check=False)
    files = [file for file in os.fsdecode(listing.stdout).split("\0") if (ROOT / file).is_file()]
    if not files:
        raise DevError("git lists no file to lint")
    return files


def _tidy_jobs(sources: set[Path]) -> list[list[str]]:
    build = cmake.generate_headers(_PRESET)
    entries = json.loads((build / "compile_commands.json").read_bytes())
    units = {Path(entry["file"]): _sources_in(Path(entry["file"])) & sources for entry in entries}
    # For a source that no target has, clang-tidy borrows the flags of a neighbour.
    units |= {source: {source} for source in sources.difference(*units.values())}
    sizes = {unit: sum(file.stat().st_size for file in files) for unit, files in units.items()}
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", f"-p={build}"]
    # The largest go first, so that no core waits for one long job at the end.
    order = sorted(units, key=sizes.__getitem__, reverse=True)
    return [[*command, *_foreign_flags(unit), str(unit)] for unit in order if units[unit]]


def _foreign_flags(source: Path) -> list[str]:
    """What a source needs that only the build for Windows, or pip's, compiles."""
    flags = []
    if source.parent.name == "windows":
        flags = [*windows_flags_for_clang(), "-fno-sanitize=all"]
    elif source.parent.name == "python":
        folders = subprocess.check_output([PYTHON, "-c", _PRINT_INCLUDES], text=True).splitlines()
        flags = [f"-isystem{folder}" for folder in [*folders, ROOT / "include"]]
    return [f"--extra-arg={flag}" for flag in flags]


def _sources_in(unit: Path) -> set[Path]:
    names = _INCLUDED_SOURCE.findall(unit.read_text())
    return {unit}.union(*(_sources_in(_located(name, unit)) for name in names))


def _located(name: str, includer: Path) -> Path:
    beside = includer.parent / name
    return beside if beside.exists() else ROOT / "src" / name


def _passes(command: list[str]) -> bool:
    result = subprocess.run(
        command, cwd=ROOT, env=environment(), capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        print(f"{command[0]} failed:\n{result.stdout}{result.stderr}", flush=True)
    return result.returncode == 0
