"""The systems that whittle is packaged for from this one, and what runs their programs here."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import BUILD, DEPS
from devtool.process import run_step


@dataclass(frozen=True)
class Target:
    name: str
    """It is also the name of its CMake preset, and of its toolchain's group in packages.toml."""
    program: str
    emulator: tuple[str, ...] | None
    """None if its programs cannot run here."""
    test_groups: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return BUILD / self.name

    def command(self) -> list[str]:
        """What runs its whittle."""
        return [*(self.emulator or ()), str(self.folder / self.program)]


TARGETS = {
    target.name: target
    for target in [
        Target("windows-x86_64", "bin/whittle.exe", ("wine",), ("wine",)),
        Target("linux-aarch64", "bin/whittle", ("qemu-aarch64",), ("qemu",)),
        Target("macos-arm64", "bin/whittle", None),
        Target("wasm", "bin/whittle.js", (str(DEPS / "wasm/bin/node"),), ("browser",)),
    ]
}

_WINE_SETTINGS = {
    "WINEPREFIX": str(DEPS / "wine"),
    "WINEDEBUG": "-all",
    # Wine would otherwise offer to download a .NET runtime and a browser.
    "WINEDLLOVERRIDES": "mscoree,mshtml=",
    # It reads the names of files by the locale.
    "LC_ALL": "C.UTF-8",
}


@contextmanager
def running_emulator(target: Target) -> Iterator[None]:
    """Lets this process and its children run the target's programs."""
    if target.emulator != ("wine",):
        yield
        return
    os.environ.update(_WINE_SETTINGS)
    Path(_WINE_SETTINGS["WINEPREFIX"]).mkdir(exist_ok=True)
    # Wine's services would otherwise start with each program, and hold its pipes open after it.
    run_step("sh", "-c", "wineserver --kill; wineserver --wait")
    run_step("sh", "-c", "(wineserver --persistent && wineboot) >/dev/null 2>&1")
    try:
        yield
    finally:
        run_step("wineserver", "--kill")


def windows_flags_for_clang() -> list[str]:
    """They let Clang read a source as the build for Windows does."""
    query = ["x86_64-w64-mingw32-g++-posix", "-print-file-name=include/c++"]
    library = Path(subprocess.check_output(query, text=True).strip())
    folders = [f"-isystem{library / name}" for name in ("", "x86_64-w64-mingw32", "backward")]
    return ["--target=x86_64-w64-mingw32", "-nostdinc++", "-DNOMINMAX", *folders]
