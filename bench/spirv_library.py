"""One client on both optimizer libraries: the CPU time inside spvtools::Optimizer::Run."""

import argparse
import os
import signal
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from devtool.paths import BUILD
from harness import corpora
from harness.pass_lists import PASS_LISTS
from harness.plot import Comparison, time_chart
from harness.table import print_table
from harness.tools import Command, tool

_NAME = "libSPIRV-Tools-opt.so"
_OURS = BUILD / "lib" / "compat" / _NAME
# In whittle, validating, reading and writing alone do this flag's job.
_NO_TRANSFORM = ["--cfg-cleanup"]


@dataclass
class Round:
    """What one library made of some modules, each optimized once."""

    seconds: float = 0
    size: int = 0
    # The cause for each module that gave no result. These add nothing to the sums.
    failures: dict[Path, str] = field(default_factory=dict)


def measure(library: Path, flags: list[str], modules: list[Path], limit: int) -> Round:
    """Runs the client, and runs it again on the rest whenever a module ends it."""
    result = Round()
    preloaded = os.environ | {"LD_PRELOAD": str(library)}
    while modules:
        command: Command = [BUILD / "bin" / "library-client", str(limit), *flags, "--", *modules]
        client = subprocess.run(
            command, env=preloaded, stdout=subprocess.PIPE, text=True, check=False
        )
        if client.returncode > 0:
            sys.exit(f"the client cannot run {' '.join(flags)} on {library}")
        used, *lines = client.stdout.splitlines()
        if not library.samefile(used):
            sys.exit(f"the client ran on {used}, not on {library}")
        for module, line in zip(modules, lines, strict=False):
            if line == "refused":
                result.failures[module] = line
            else:
                seconds, size = line.split()
                result.seconds += float(seconds)
                result.size += int(size)
        modules = modules[len(lines) :]
        if modules:
            is_slow = client.returncode == -signal.SIGPROF
            result.failures[modules.pop(0)] = f"over {limit} s" if is_slow else "crashed"
    return result


def compare(
    flags: list[str], modules: list[Path], options: argparse.Namespace
) -> tuple[int, list[Round]]:
    """The number of modules that count, and the median rounds of the peer, of whittle, and of
    whittle with no transform. A module on which the peer fails counts for neither."""
    peer = Path(tool("spirv-opt")).resolve().parent.parent / "lib" / _NAME

    def complete(library: Path, flags: list[str]) -> Round:
        result = measure(library, flags, modules, limit=0)
        for module, cause in result.failures.items():
            sys.exit(f"{library} fails on {module}: {cause}")
        return result

    # This round only finds the modules on which the peer fails.
    first = measure(peer, flags, modules, options.limit)
    for module, cause in first.failures.items():
        print(f"  left out, since SPIRV-Tools fails on it: {module.name} ({cause})")
    modules = [module for module in modules if module not in first.failures]
    if not modules:
        sys.exit("no module is left")
    # The libraries take turns, so that both meet the same machine.
    rounds = [
        (
            complete(peer, flags),
            complete(_OURS, flags),
            complete(_OURS, _NO_TRANSFORM + ["--skip-validation"] * options.skip_validation),
        )
        for _ in range(options.rounds)
    ]
    return len(modules), [_median(results) for results in zip(*rounds, strict=True)]


def _median(rounds: tuple[Round, ...]) -> Round:
    return Round(statistics.median_low(each.seconds for each in rounds), rounds[0].size)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument(
        "--passes",
        action="append",
        metavar="LIST",
        help=f"one of {', '.join(PASS_LISTS)}, or flags parted by spaces, as in --passes=-Os; "
        "may be repeated (default: -O and all those lists)",
    )
    parser.add_argument("--skip-validation", action="store_true", help="on both sides")
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many is shown")
    parser.add_argument(
        "--limit", type=int, default=60, metavar="SECONDS", help="of CPU time for one module"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw the times, as SVG")
    return parser.parse_args()


def main() -> None:
    options = _parse_options()
    # The cores of a virtual machine can differ in speed, so both libraries get the same one.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    selected = corpora.selected(options)
    rows, comparisons = [], []
    for passes in options.passes or ["-O", *PASS_LISTS]:
        for corpus, modules in selected.items():
            print(f"{passes} on {corpus}", flush=True)
            flags = PASS_LISTS.get(passes, passes.split())
            flags = flags + ["--skip-validation"] * options.skip_validation
            count, (peer, ours, plain) = compare(flags, modules, options)
            gain = peer.seconds / ours.seconds
            times = [f"{peer.seconds:.2f} s", f"{ours.seconds:.4f} s", f"{gain:.1f}x"]
            floor = [f"{plain.seconds:.4f} s", f"{ours.seconds / plain.seconds:.1f}x"]
            rows.append([passes, corpus, count, *times, *floor, f"{ours.size / peer.size:.3f}"])
            each = 1000 / count
            title = f"{passes} on {corpus}, {count} modules"
            comparisons.append(Comparison(title, peer.seconds * each, ours.seconds * each))
    columns = ["SPIRV-Tools", "whittle", "Less by", "No transform", "Multiple", "Bytes, ratio"]
    print_table(["Passes", "Corpus", "Modules", *columns], rows)
    if options.plot:
        heading = "CPU time for one module in a library call"
        options.plot.write_text(time_chart(heading, comparisons), encoding="utf-8")


if __name__ == "__main__":
    main()
