"""One client on both optimizer libraries: the CPU time inside spvtools::Optimizer::Run."""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

from devtool.paths import BUILD
from harness import corpora
from harness.plot import Comparison, time_chart
from harness.table import print_table
from harness.tools import Command, tool

_NAME = "libSPIRV-Tools-opt.so"
# In whittle, reading and writing alone do this flag's job.
_NO_TRANSFORM = "--cfg-cleanup"


def measure(library: Path, flag: str, modules: list[Path]) -> tuple[float, int]:
    """CPU seconds and bytes of output, from one process that optimizes each module once."""
    command: Command = [BUILD / "bin" / "library-client", flag, *modules]
    preloaded = os.environ | {"LD_PRELOAD": str(library)}
    answer = subprocess.check_output(command, env=preloaded, text=True)
    seconds, size, used = answer.strip().split(maxsplit=2)
    if not library.samefile(used):
        sys.exit(f"the client ran on {used}, not on {library}")
    return float(seconds), int(size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("--flag", default="-O", help="for both libraries; write --flag=-Os")
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many is shown")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw the times, as SVG")
    options = parser.parse_args()
    peer = Path(tool("spirv-opt")).resolve().parent.parent / "lib" / _NAME
    ours = BUILD / "lib" / "compat" / _NAME
    runs = [(peer, options.flag), (ours, options.flag), (ours, _NO_TRANSFORM)]
    rows, comparisons = [], []
    for name, modules in corpora.selected(options).items():
        # The libraries take turns, so that both meet the same machine.
        rounds = [[measure(*run, modules) for run in runs] for _ in range(options.rounds)]
        (peer_seconds, peer_size), (seconds, size), (limit, _) = (
            statistics.median_low(results) for results in zip(*rounds, strict=True)
        )
        times = [f"{peer_seconds:.2f} s", f"{seconds:.4f} s", f"{peer_seconds / seconds:.1f}x"]
        floor = [f"{limit:.4f} s", f"{seconds / limit:.1f}x"]
        rows.append([name, len(modules), *times, *floor, f"{size / peer_size:.3f}"])
        each = 1000 / len(modules)
        title = f"{name}, {len(modules)} modules"
        comparisons.append(Comparison(title, peer_seconds * each, seconds * each))
    columns = ["SPIRV-Tools", "whittle", "Less by", "No transform", "Multiple", "Bytes, ratio"]
    print_table(["Corpus", "Modules", *columns], rows)
    if options.plot:
        heading = f"CPU time for one module, {options.flag} in a library call"
        options.plot.write_text(time_chart(heading, comparisons), encoding="utf-8")


if __name__ == "__main__":
    main()
