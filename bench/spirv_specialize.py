"""Specializing at run time: what a call costs, and what it saves the driver.

For seeded sets of values, it times a prepared shader and `whittle_specialize`. AMD's Vulkan driver
(RADV) then compiles each variant twice: from the prepared shader's result, and from the optimized
module with the values as its defaults, which leaves specializing to the driver. It needs no GPU.
"""

import argparse
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import library, machine_code
from harness.table import print_table
from harness.tools import invalidity, tool

_UBER_SHADER = Path(__file__).parent / "uber_shader" / "material.frag"
_CHOICES = re.compile(r"constant_id = (\d+).*// (\d+) choices")

Values = dict[int, int]


def microseconds(call: Callable[[], object], rounds: int) -> float:
    """The median CPU time."""
    times = []
    for _ in range(rounds):
        start = time.thread_time_ns()
        call()
        times.append((time.thread_time_ns() - start) / 1000)
    return statistics.median(times)


def compile_uber_shader() -> tuple[bytes, dict[int, int]]:
    """The module, and the number of choices for each SpecId."""
    command = [tool("glslc"), "-O0", "-o", "-", str(_UBER_SHADER)]
    found = _CHOICES.findall(_UBER_SHADER.read_text())
    return subprocess.check_output(command), {int(key): int(count) for key, count in found}


def driver_figures(modules: list[bytes], family: str, rounds: int) -> list[float]:
    """The means of the microseconds of compiling, and of the bytes of machine code."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{index}.spv") for index in range(len(modules))]
        for path, module in zip(paths, modules, strict=True):
            path.write_bytes(module)
            if problem := invalidity(path):
                sys.exit(f"variant {path.stem} is not valid: {problem}")
        runs = [machine_code.statistics(paths, family) for _ in range(rounds)]
    if len(runs[0]) < len(modules):
        return []
    return [
        statistics.mean(statistics.median(run[path.name][column] for run in runs) for path in paths)
        for column in ("Microseconds", "Code size")
    ]


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", nargs="?", type=Path, help="default: the project's uber-shader")
    parser.add_argument(
        "--choices",
        default="",
        metavar="ID=COUNT,...",
        help="for a module of yours: each of these 32-bit constants takes a value below its count",
    )
    parser.add_argument("--flags", default="-O --strip-debug", help="default: %(default)s")
    parser.add_argument("--count", type=int, default=40, help="of variants")
    parser.add_argument("--rounds", type=int, default=5, help="the median of this many is taken")
    parser.add_argument("--family", default="navi21", help="of AMD's GPUs")
    options = parser.parse_args()
    if bool(options.module) != bool(options.choices):
        parser.error("a module and --choices go together")
    return options


def main() -> None:
    options = _parse_options()
    if options.module:
        binary = options.module.read_bytes()
        pairs = (pair.split("=") for pair in options.choices.split(","))
        choices = {int(key): int(count, 0) for key, count in pairs}
    else:
        binary, choices = compile_uber_shader()
    flags = options.flags.split()
    chooser = random.Random(1)
    variants = [{k: chooser.randrange(n) for k, n in choices.items()} for _ in range(options.count)]

    preparing = microseconds(lambda: library.PreparedShader(binary, flags), options.rounds)
    shader = library.PreparedShader(binary, flags)
    print(f"Preparing {len(binary):,} bytes takes {preparing:,.0f} us.")
    ways: dict[str, list[Callable[[], bytes]]] = {
        "The driver alone": [
            partial(bytes, library.with_defaults(shader.optimized, v)) for v in variants
        ],
        "whittle_specialize": [
            partial(library.specialize, binary, {str(k): f"bits={n}" for k, n in v.items()}, flags)
            for v in variants
        ],
        "A prepared shader": [partial(shader.specialize, *library.pack_words(v)) for v in variants],
    }
    rows = []
    for way, calls in ways.items():
        own = statistics.mean(microseconds(call, options.rounds) for call in calls)
        modules = [call() for call in calls]
        figures = [statistics.mean(map(len, modules)), own]
        if driver := driver_figures(modules, options.family, options.rounds):
            figures += [driver[0], own + driver[0], driver[1]]
        rows.append([way, *(f"{figure:,.0f}" for figure in figures), *["-"] * (5 - len(figures))])
    columns = ["Bytes", "Whittle, us", "Driver, us", "Both, us", "Machine code, bytes"]
    print_table([f"Mean of {options.count} variants", *columns], rows)


if __name__ == "__main__":
    main()
