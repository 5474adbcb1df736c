"""Checks that random programs on structs, unions and callbacks survive the LLVM plug-in."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import BUILD
from harness.tools import CORES, in_parallel, tool
from llvm_structgen import OUTSIDE, generate

PLUGIN = BUILD / "lib" / "whittle-llvm.so"
PASS = "whittle-values"
# A program's seed picks its route.
ROUTES = ("alone", "O2", "no-strict-aliasing", "lto", "after-O2")
ERRORS = ("-Wno-everything", "-Werror=incompatible-pointer-types", "-Werror=int-conversion")
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@dataclass(frozen=True)
class Outcome:
    changes: int
    fault: str | None


class Builds:
    """The builds of one program. Each writes a.out, and returns the compilers' remarks."""

    def __init__(self, folder: Path, outside: Path):
        self._folder = folder
        self._link = [f"--ld-path={tool('ld.lld-22')}", str(outside)]

    def output(self) -> str:
        return self._run("./a.out", timeout=30)

    def unoptimized(self, *flags: str) -> str:
        return self._clang("-O0", *flags, "a.c", *self._link)

    def optimized(self, route: str, plugin: Path | None) -> str:
        if route in ("alone", "after-O2"):
            return self._with_opt(route, plugin)
        flags = [f"-fpass-plugin={plugin}", f"-Rpass={PASS}"] if plugin else []
        if route == "no-strict-aliasing":
            flags += ["-fno-strict-aliasing"]
        if route == "lto":
            flags += ["-flto", *([f"-Wl,--load-pass-plugin={plugin}"] if plugin else [])]
        return self._clang("-O2", *flags, "a.c", *self._link)

    def _with_opt(self, route: str, plugin: Path | None) -> str:
        """Runs the pass once, and no other after it."""
        flags = ["-Xclang", "-disable-llvm-passes"] if route == "alone" else []
        self._clang("-O2", *flags, "-emit-llvm", "-c", "a.c")
        passes = ["-passes=function(sroa)"]
        if plugin:
            passes = [f"-load-pass-plugin={plugin}", f"{passes[0]},{PASS}", f"-pass-remarks={PASS}"]
        remarks = self._run(tool("opt-22"), *passes, "a.bc", "-o", "b.bc")
        return remarks + self._clang("b.bc", *self._link)

    def _clang(self, *arguments: str) -> str:
        return self._run(tool("clang-22"), *ERRORS, f"-I{OUTSIDE.parent}", *arguments)

    def _run(self, *command: str, timeout: float = 300) -> str:
        result = subprocess.run(
            command, cwd=self._folder, timeout=timeout, check=True, capture_output=True, text=True
        )
        return result.stdout + result.stderr


def compile_outside(folder: Path) -> Path:
    """Compiles the file that all programs share."""
    subprocess.run([tool("clang-22"), "-c", OUTSIDE, "-o", folder / "outside.o"], check=True)
    return folder / "outside.o"


def route_of(seed: int) -> str:
    return ROUTES[seed % len(ROUTES)]


def _describe(error: subprocess.SubprocessError) -> str:
    lines = str(getattr(error, "stderr", None) or "").splitlines()
    return " ".join([str(error), *[line for line in lines if "error" in line.lower()][:1]])


def _try(builds: Builds, route: str, plugin: Path | None, expected: str) -> Outcome:
    try:
        changes = builds.optimized(route, plugin).count("remark:")
        lines = set(builds.output().splitlines()) ^ set(expected.splitlines())
    except subprocess.SubprocessError as error:
        return Outcome(0, _describe(error))
    scenarios = ", ".join(sorted({line.partition(" ")[0] for line in lines}))
    return Outcome(changes, f"another checksum in {scenarios}" if lines else None)


def compare(seed: int, plugin: Path, outside: Path, sanitizes: bool = False) -> Outcome:
    """Builds a program unoptimized and by its route, and compares what the two print."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.c").write_text(generate(seed))
        builds, route = Builds(Path(folder), outside), route_of(seed)
        try:
            builds.unoptimized(*(SANITIZERS if sanitizes else ()))
            expected = builds.output()
        except subprocess.SubprocessError as error:
            return Outcome(0, f"seed {seed} is not a sound program: {_describe(error)}")
        outcome = _try(builds, route, plugin, expected)
        if not outcome.fault:
            return outcome
        blame = ", also without the plug-in" if _try(builds, route, None, expected).fault else ""
        return Outcome(outcome.changes, f"seed {seed} ({route}{blame}): {outcome.fault}")


def keep(seed: int, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for shared in (OUTSIDE, OUTSIDE.with_suffix(".h")):
        shutil.copy(shared, folder)
    source = folder / f"{seed}.c"
    source.write_text(generate(seed))
    return source


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--count", type=int, default=200)
    add("--first-seed", type=int, default=1)
    add("--plugin", type=Path, default=PLUGIN)
    add("--jobs", type=int, default=CORES)
    add("--sanitize", action="store_true", help="check the programs for undefined behaviour too")
    add("--keep", type=Path, default=BUILD / "llvm-random", help="gets the programs that differ")
    options = parser.parse_args()
    if not options.plugin.is_file():
        parser.error(f"there is no plug-in at {options.plugin}")

    def check(seed: int) -> Outcome:
        outcome = compare(seed, options.plugin.resolve(), outside, options.sanitize)
        if outcome.fault:
            print(f"{outcome.fault}; see {keep(seed, options.keep)}", flush=True)
        return outcome

    seeds = range(options.first_seed, options.first_seed + options.count)
    with tempfile.TemporaryDirectory() as folder:
        outside = compile_outside(Path(folder))
        outcomes = in_parallel(check, seeds, options.jobs)
    faults = sum(outcome.fault is not None for outcome in outcomes)
    changed = Counter(
        route_of(seed) for seed, one in zip(seeds, outcomes, strict=True) if one.changes
    )
    by_route = ", ".join(f"{changed[route]} {route}" for route in ROUTES)
    print(
        f"{faults} of {len(outcomes)} programs differ; the plug-in made"
        f" {sum(outcome.changes for outcome in outcomes)} changes in {changed.total()} ({by_route})"
    )
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
