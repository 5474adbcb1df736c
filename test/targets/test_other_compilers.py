"""What Clang can tell of the compilers that cannot run here: MSVC, and Android's NDK."""

import importlib.util
import subprocess
from pathlib import Path

import pytest

from devtool.paths import BUILD, ROOT
from devtool.targets import windows_flags_for_clang

FOLDERS = ["support", "core", "spirv", "api", "cli"]
FOR_LINUX_ONLY = {"wide_integers", "siblings", "check_result"}


def assert_parses(compiler, system, folder):
    """Reads the sources as a few units, since parsing their headers takes most of the time."""
    built_units = {unit: unit.read_text() for unit in (BUILD / "src/spirv").glob("*_unit.cpp")}
    units = {}
    for name in [*FOLDERS, f"platform/{system}"]:
        for path in sorted((ROOT / "src" / name).rglob("*.cpp")):
            if path.stem not in FOR_LINUX_ONLY and path.parent.name != "khronos":
                holders = (unit for unit, text in built_units.items() if f'"{path}"' in text)
                units.setdefault(next(holders, path.parent), []).append(f'#include "{path}"\n')
    flags = ["-std=c++20", "-pedantic-errors", "-Wall", "-Werror", '-DWHITTLE_VERSION="0"']
    flags += [f"-I{place}" for place in (ROOT / "src", ROOT / "include", BUILD / "src/cli")]
    failed = []
    for place, lines in units.items():
        (folder / "unit.cpp").write_text("".join(lines))
        if subprocess.call([*compiler, *flags, "unit.cpp"], cwd=folder) != 0:
            failed.append(place)
    assert failed == []


@pytest.mark.only_on("windows-x86_64")
def test_clang_in_its_microsoft_mode(tool, tmp_path):
    compiler = [tool("clang++-22"), *windows_flags_for_clang()]
    compiler += ["-fms-extensions", "-fms-volatile", "-Wmicrosoft", "-Wgnu"]
    assert_parses([*compiler, "-fsyntax-only", "-Wno-deprecated-declarations"], "windows", tmp_path)


@pytest.mark.only_on("macos-arm64")
def test_32_bit_arm_with_a_strict_libcxx(tmp_path):
    zig = Path(importlib.util.find_spec("ziglang").origin).with_name("zig")
    compiler = [
        zig,
        "c++",
        "-target",
        "arm-linux-musleabihf",
        "-c",
        "-O0",
    ]
    assert_parses([*compiler, "-D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES"], "posix", tmp_path)
