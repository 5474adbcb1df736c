"""Installs groups of packages.toml, doing next to nothing when they are there."""

import fcntl
import fnmatch
import importlib.util
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from devtool.paths import DEPS, PYTHON, VENV
from devtool.process import DevError, run_step, say

_HERE = Path(__file__).parent
_TABLE = tomllib.loads((_HERE / "packages.toml").read_text(encoding="utf-8"))
_GROUPS = _TABLE["groups"]
_STAMP = "installed.txt"


def install(*groups: str) -> None:
    """Installs the groups and all that they need."""
    names = _with_needs(groups)
    DEPS.mkdir(parents=True, exist_ok=True)
    with (DEPS / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _install_apt(_listed(names, "apt"))
        _install_pip(_listed(names, "pip"))
        for name in names:
            if "conda" in _GROUPS[name]:
                _install_conda(name)


def bench_groups(bench: str) -> list[str]:
    """The groups that one benchmark needs."""
    patterns = [pattern for pattern in _TABLE["bench"] if fnmatch.fnmatch(bench, pattern)]
    return ["bench", *(group for pattern in patterns for group in _TABLE["bench"][pattern])]


def build_prefixes() -> list[Path]:
    """The conda prefixes in which CMake looks for packages."""
    return [DEPS / name for name in _with_needs(("build",)) if "conda" in _GROUPS[name]]


def installed_state() -> str:
    """Text that changes whenever something has been installed."""
    return "".join(stamp.read_text() for stamp in sorted(DEPS.glob(f"*/{_STAMP}")))


def _with_needs(groups: tuple[str, ...]) -> list[str]:
    names = list(groups)
    for name in names:
        names.extend(need for need in _GROUPS[name].get("needs", []) if need not in names)
    return names


def _listed(groups: list[str], source: str) -> set[str]:
    return {package for name in groups for package in _GROUPS[name].get(source, [])}


def _recorded(folder: Path) -> set[str]:
    stamp = folder / _STAMP
    return set(stamp.read_text().splitlines()) if stamp.exists() else set()


def _record(folder: Path, packages: set[str]) -> None:
    folder.mkdir(exist_ok=True)
    (folder / _STAMP).write_text("".join(f"{package}\n" for package in sorted(packages)))


def _install_apt(packages: set[str]) -> None:
    if not packages:
        return
    if not shutil.which("dpkg-query"):
        raise DevError(
            "./dev installs packages on Debian only. Elsewhere, bring the equivalents of "
            f"{', '.join(sorted(packages))} and use cmake, as docs/development.md shows."
        )
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
    rows = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    missing = sorted(package for package in packages if f"{package} installed" not in rows)
    if not missing:
        return
    apt_get = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    if os.geteuid() != 0:
        if not shutil.which("sudo"):
            raise DevError(f"run this as root first: apt-get install {' '.join(missing)}")
        apt_get.insert(0, "sudo")
    say(f"installing from Debian: {' '.join(missing)}")
    try:
        run_step(*apt_get, "update")
    except DevError:
        say("going on, since the source that failed may not be one that we need")
    run_step(*apt_get, "install", "--yes", "--no-install-recommends", *missing)
    _record(DEPS / "apt", _recorded(DEPS / "apt") | set(missing))


def _install_pip(packages: set[str]) -> None:
    if not (PYTHON.exists() and (VENV / _STAMP).exists()):
        if not importlib.util.find_spec("ensurepip"):
            _install_apt({"python3-venv"})
        run_step(sys.executable, "-m", "venv", "--clear", VENV)
        _record(VENV, set())
    present = _recorded(VENV)
    missing = packages - present
    if not missing:
        return
    say(f"installing from PyPI: {' '.join(sorted(missing))}")
    run_step(PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", *sorted(missing))
    replaced = {pin.partition("==")[0] for pin in missing}
    _record(VENV, missing | {pin for pin in present if pin.partition("==")[0] not in replaced})


def _install_conda(name: str) -> None:
    group, prefix = _GROUPS[name], DEPS / name
    specs = set(group["conda"])
    if _recorded(prefix) == specs:
        return
    _install_apt({"ca-certificates"})
    _install_pip(_listed(["conda-client"], "pip"))
    say(f"installing from conda-forge: {' '.join(sorted(specs))}")
    options = [] if group.get("conda-dependencies", True) else ["--no-deps"]
    run_step(PYTHON, _HERE / "conda_forge.py", *options, prefix, *sorted(specs))
    _record(prefix, specs)
