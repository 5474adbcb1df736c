"""What AMD's Vulkan driver (RADV, for Navi 21) makes of shaders before and after each optimizer.

It needs no GPU: the driver only compiles. A module counts if all three of its forms compile.
"""

import argparse
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from devtool.paths import BUILD
from harness import corpora
from harness.modules import is_runnable
from harness.random_shaders import compile_shaders
from harness.table import print_table
from harness.tools import CORES, WHITTLE, Command, failure, in_parallel, tool

Statistics = dict[str, int]

_RADV = {
    "VK_DRIVER_FILES": f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json",
    "RADV_FORCE_FAMILY": "navi21",
    "RADV_DEBUG": "nocache",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "NODEVICE_SELECT": "1",
}

# "VGPRs" is what the program is allotted, in steps; the other is what it needs before scheduling.
_COLUMNS = {
    "Code size": "Code bytes",
    "VGPRs": "Vector registers",
    "Pre-Sched VGPRs": "Register demand",
    "Microseconds": "Compile time, us",
}


def statistics(modules: list[Path]) -> dict[str, Statistics]:
    """By file name, for the modules that the driver compiles."""
    command = [BUILD / "bin" / "machine-code-statistics", *modules]
    result = subprocess.run(command, env=os.environ | _RADV, capture_output=True, check=True)
    found = {}
    for line in result.stdout.decode().splitlines():
        path, *pairs = line.split("\t")
        found[Path(path).name] = {name: int(n) for name, n in (pair.split("=") for pair in pairs)}
    return found


def optimized(optimizer: Command, modules: list[Path]) -> dict[str, Statistics]:
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, module.name) for module in modules]
        for module, output in zip(modules, outputs, strict=True):
            if optimizer and (problem := failure(*optimizer, module, "-o", output)):
                print(f"{module}: {problem}", flush=True)
        return statistics(outputs if optimizer else modules)


def compare(name: str, modules: list[Path], options: argparse.Namespace) -> list[list[str]]:
    forms: dict[str, Command] = {
        "unoptimized": [],
        "spirv-opt": [tool("spirv-opt"), "-O", "--skip-validation"],
        "whittle": [WHITTLE, *shlex.split(options.flags)],
    }
    measured = in_parallel(
        lambda command: optimized(command, modules), forms.values(), options.jobs
    )
    by_form = dict(zip(forms, measured, strict=True))
    common = [m.name for m in modules if all(m.name in results for results in measured)]
    if not common:
        sys.exit(f"The driver compiled nothing of {name}. Is mesa-vulkan-drivers installed?")

    def total(form: str, column: str) -> int:
        return sum(by_form[form][module][column] for module in common)

    def excess(module: str) -> int:
        return by_form["whittle"][module]["Code size"] - by_form["spirv-opt"][module]["Code size"]

    for module in sorted(common, key=excess, reverse=True)[: options.worst]:
        print(f"{name}/{module}: {excess(module):+} bytes of code against spirv-opt")
    return [
        [f"{name}, {len(common)} of {len(modules)}", form]
        + [f"{total(form, c):,} ({total(form, c) / total('spirv-opt', c):.3f})" for c in _COLUMNS]
        for form in forms
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("--random", type=int, default=200, metavar="N", help="random shaders")
    parser.add_argument("--flags", default="-O", help="for whittle; write --flags=-O")
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="list whittle's N worst")
    parser.add_argument("--jobs", type=int, default=CORES)
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        if options.random:
            generated = list(compile_shaders(range(options.random), Path(scratch)))
            rows += compare("random", generated, options)
    for name, modules in corpora.selected(options).items():
        rows += compare(name, [module for module in modules if is_runnable(module)], options)
    print_table(["Shaders", "Form", *_COLUMNS.values()], rows)


if __name__ == "__main__":
    main()
