"""Measures whole programs at -O2, with and without the LLVM plug-in."""

import argparse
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
    indirect_calls,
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
# The indirect calls that the pass leaves in the five programs if it knows nothing of fields.
# Measured with zlib 1.3.1, Lua 5.4.8, SQLite 3.40.1, and the stb and duktape of Debian 12.
SITES_WITHOUT_FIELDS = 332
CLEANUP = "function(instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce"


@dataclass(frozen=True)
class Comparison:
    before: Measured
    after: Measured
    # Indirect calls as the source has them, before inlining makes many of one.
    sites_before: int
    sites_after: int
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
    """A figure that should not exceed its bounds."""

    what: str
    figure: float
    form: str
    must: float | None
    goal: float | None

    def misses(self, bound: float | None) -> bool:
        return bound is not None and self.figure > bound

    def row(self) -> list[str]:
        bounds = [
            "" if bound is None else self.form.format(bound) + " MISSED" * self.misses(bound)
            for bound in (self.must, self.goal)
        ]
        return [self.what, self.form.format(self.figure), *bounds]


def opt(plugin: Path, passes: str, *arguments: str | Path) -> str:
    return run(
        tool("opt-22"), f"-load-pass-plugin={plugin}", f"-passes={passes}", *arguments
    ).output


def count_sites(module: Path, plugin: Path) -> tuple[int, int]:
    before, after = (
        indirect_calls(opt(plugin, passes, module, "-S"))
        for passes in (CLEANUP, f"whittle-values<no-versioning>,{CLEANUP}")
    )
    return before, after


def measure_growth(module: Path, plugin: Path) -> float:
    def seconds(timed: Path) -> float:
        flags = ["-disable-output", "-disable-verify", "-time-passes"]
        reports = [opt(plugin, "whittle-values", timed, *flags) for _ in range(TIMINGS)]
        return min(map(pass_seconds, reports))

    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder, f"copy{number}.ll") for number in range(COPIES)]
        for copy in copies:
            copy.write_text(module.read_text().replace("@main(", f"@{copy.stem}("))
        run(tool("llvm-link-22"), *copies, "-o", Path(folder, "all.bc"))
        return seconds(Path(folder, "all.bc")) / seconds(module)


def compare(program: Program, options: argparse.Namespace, folder: Path) -> Comparison:
    if options.fresh:
        before = measure(program, options.route, None, folder / "without")
    else:
        before = cached_baseline(program, options.route)
    after = measure(program, options.route, options.plugin, folder / "with")
    join(program, folder)
    module = folder / "joined.ll"
    opt(options.plugin, "sroa", folder / "joined.bc", "-S", "-o", module)
    growth = measure_growth(module, options.plugin) if options.growth else None
    return Comparison(before, after, *count_sites(module, options.plugin), growth)


def print_comparisons(results: dict[str, Comparison]) -> None:
    header = ["", ".text", "text of `size`", "Instructions run", "Indirect calls"]
    header += ["Before inlining", "Build", "Share", f"{COPIES} copies"]
    rows = [
        [
            name,
            *(
                f"{getattr(result.before, figure):,} {result.change(figure):+.2f}%"
                for figure in ("text_section", "text", "instructions")
            ),
            f"{result.before.indirect_calls} -> {result.after.indirect_calls}",
            f"{result.sites_before} -> {result.sites_after}",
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
        left = sum(result.sites_after for result in every)
        must, goal = SITES_WITHOUT_FIELDS - 50, SITES_WITHOUT_FIELDS - 150
        found += [Target("Indirect calls left, before inlining", left, "{}", must, goal)]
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
