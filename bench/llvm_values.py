"""Measures whole programs at -O2, with and without the LLVM plug-in."""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import BUILD
from harness.table import print_table
from harness.tools import tool
from llvm_builds import (
    ROUTES,
    Measured,
    Program,
    cached_baseline,
    find_program,
    join,
    measure,
    pass_seconds,
    run,
)

PROGRAMS = ("zlib", "stb", "lua", "sqlite", "duktape")
# Their drivers include the sources that Debian's packages install. The others need --sources.
PACKAGED = ("stb", "duktape")
COPIES = 10
TIMINGS = 3


@dataclass(frozen=True)
class Comparison:
    before: Measured
    after: Measured
    # The pass's time on linked copies of the program, against one.
    growth: float | None

    def change(self, figure: str) -> float:
        """In per cent."""
        return 100 * (float(getattr(self.after, figure)) / float(getattr(self.before, figure)) - 1)

    def share(self) -> float:
        """In per cent of the build without the plug-in, which no timers slow down."""
        return 100 * self.after.pass_seconds / self.before.build_seconds


@dataclass(frozen=True)
class Target:
    what: str
    figure: float
    form: str
    must: float | None
    goal: float | None
    more_is_better: bool = False

    def misses(self, bound: float | None) -> bool:
        if bound is None:
            return False
        return self.figure < bound if self.more_is_better else self.figure > bound

    def row(self) -> list[str]:
        bounds = [
            "" if bound is None else self.form.format(bound) + " MISSED" * self.misses(bound)
            for bound in (self.must, self.goal)
        ]
        return [self.what, self.form.format(self.figure), *bounds]


def measure_growth(program: Program, plugin: Path, folder: Path) -> float:
    def seconds(module: Path) -> float:
        opt = [tool("opt-22"), f"-load-pass-plugin={plugin}", "-passes=whittle-values"]
        opt += ["-disable-output", "-disable-verify", "-time-passes"]
        return min(pass_seconds(run(*opt, module).output) for _ in range(TIMINGS))

    one, many = folder / "one.ll", folder / "many.bc"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        join(program, scratch)
        run(tool("opt-22"), "-passes=sroa", scratch / "joined.bc", "-S", "-o", one)
        copies = [scratch / f"copy{number}.ll" for number in range(COPIES)]
        for copy in copies:
            copy.write_text(re.sub(r"@main(?=\()", f"@{copy.stem}", one.read_text()))
        run(tool("llvm-link-22"), *copies, "-o", many)
    return seconds(many) / seconds(one)


def compare(program: Program, options: argparse.Namespace, folder: Path) -> Comparison:
    if options.fresh:
        before = measure(program, options.route, None, folder / "without")
    else:
        before = cached_baseline(program, options.route)
    after = measure(program, options.route, options.plugin, folder / "with")
    growth = measure_growth(program, options.plugin, folder) if options.growth else None
    return Comparison(before, after, growth)


def print_comparisons(results: dict[str, Comparison]) -> None:
    header = ["", ".text", "text of `size`", "Instructions run", "Indirect calls", "Build"]
    header += ["Share", f"{COPIES} copies"]
    rows = [
        [
            name,
            *(
                f"{getattr(result.before, figure):,} {result.change(figure):+.2f}%"
                for figure in ("text_section", "text", "instructions")
            ),
            f"{result.before.indirect_calls} -> {result.after.indirect_calls}",
            f"{result.before.build_seconds:.1f} s",
            f"{result.share():.1f}%",
            f"{result.growth:.1f}x" if result.growth else "",
        ]
        for name, result in results.items()
    ]
    print_table(header, rows)


def targets(results: dict[str, Comparison]) -> list[Target]:
    """Those targets that the measured programs can decide."""
    every, change = results.values(), "{:+.2f}%"
    differ = sum(result.before.output != result.after.output for result in every)
    found = [Target("Programs that print something else", differ, "{}", 0, None)]
    if zlib := results.get("zlib"):
        found += [Target("zlib's .text", zlib.change("text_section"), change, -10, -20)]
        found += [Target("zlib's text of `size`", zlib.change("text"), change, -10, -20)]
    if len(results) == len(PROGRAMS):
        calls = sum(result.before.indirect_calls for result in every)
        gone = calls - sum(result.after.indirect_calls for result in every)
        what = f"Indirect calls gone, of {calls}"
        found += [Target(what, gone, "{}", 50, 150, more_is_better=True)]
    slowest = max(result.change("instructions") for result in every)
    found += [Target("Instructions run, the worst program", slowest, change, 0.2, 0)]
    if lua := results.get("lua"):
        found += [Target("Lua's instructions run", lua.change("instructions"), change, None, -3)]
    share = max(result.share() for result in every)
    found += [Target("Share of the build's time, the worst program", share, "{:.1f}%", 5, 3)]
    if growths := [result.growth for result in every if result.growth]:
        what = f"Time on {COPIES} copies, the worst program"
        found += [Target(what, max(growths), "{:.1f}x", 15, None)]
    return found


def named_folder(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if name not in PROGRAMS or name in PACKAGED:
        names = ", ".join(name for name in PROGRAMS if name not in PACKAGED)
        raise argparse.ArgumentTypeError(f"'{name}' is not one of {names}")
    if not any(Path(folder).glob("*.c")):
        raise argparse.ArgumentTypeError(f"there are no C files in '{folder}'")
    return name, Path(folder).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=PROGRAMS)
    add("--sources", nargs="+", action="extend", type=named_folder, metavar="NAME=FOLDER")
    add("--cflags", type=shlex.split, default=[], help="more flags for every C file")
    add("--plugin", type=Path, default=BUILD / "lib" / "whittle-llvm.so")
    add("--route", choices=ROUTES, default="lto", help="joined: llvm-link, internalize and opt")
    add("--no-growth", dest="growth", action="store_false", help="do not time linked copies")
    add("--fresh", action="store_true", help="do not take the baseline from the cache")
    add("--keep", type=Path, metavar="FOLDER", help="leave the programs, IR and profiles there")
    options = parser.parse_args()
    options.plugin = options.plugin.resolve()
    options.sources = dict(options.sources or [])
    for name in options.only or []:
        if name not in (*PACKAGED, *options.sources):
            parser.error(f"{name} needs --sources {name}=FOLDER")
    return options


def main() -> int:
    options = parse_options()
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or PROGRAMS:
            if name not in (*PACKAGED, *options.sources):
                print(f"{name} is left out; it needs --sources {name}=FOLDER")
                continue
            print(name, flush=True)
            folder = Path(options.keep or scratch, name).resolve()
            try:
                program = find_program(name, options.sources.get(name), options.cflags)
                results[name] = compare(program, options, folder)
            except subprocess.CalledProcessError as error:
                sys.exit(f"{error}\n{error.output}")
    print_comparisons(results)
    found = targets(results)
    print_table(["", "Measured", "Must", "Goal"], [target.row() for target in found])
    return 1 if any(target.misses(target.must) for target in found) else 0


if __name__ == "__main__":
    sys.exit(main())
