"""Writes the packages of `./dev package` into build/dist."""

import shutil
from pathlib import Path

from devtool import cmake
from devtool.paths import BUILD, PYTHON, ROOT
from devtool.process import run
from devtool.targets import Target

DIST = BUILD / "dist"


def package_native(cpack_arguments: list[str]) -> None:
    _cpack(cmake.build(), cpack_arguments)
    folder = f"--config-settings=build-dir={BUILD / 'wheel'}"
    run(PYTHON, "-m", "pip", "wheel", "--quiet", "--no-deps", folder, "--wheel-dir", DIST, ROOT)


def package_target(target: Target, cpack_arguments: list[str]) -> None:
    folder = cmake.build(preset=target.name)
    if target.name == "wasm":
        _package_for_the_web(folder)
    else:
        _cpack(folder, cpack_arguments)


def _cpack(folder: Path, arguments: list[str]) -> None:
    run("cpack", "--config", folder / "CPackConfig.cmake", "-B", DIST, *arguments)
    shutil.rmtree(DIST / "_CPack_Packages", ignore_errors=True)


def _package_for_the_web(folder: Path) -> None:
    """The npm package, and beside it the page of examples/web, ready to be served."""
    package, page = folder / "package", DIST / "web"
    for old in package, page:
        shutil.rmtree(old, ignore_errors=True)
    run("cmake", "--install", folder, "--prefix", package)
    shutil.copytree(ROOT / "examples" / "web", page)
    shutil.copytree(package, page / "whittle", ignore=shutil.ignore_patterns("bin"))
    options = ["--offline", "--silent", "--pack-destination", str(DIST)]
    run("npm", "pack", *options, cwd=package, env=cmake.toolchain_path("wasm"))
