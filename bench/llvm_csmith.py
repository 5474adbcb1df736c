"""Checks that Csmith's random C programs print the same with and without the LLVM plug-in."""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from devtool.paths import BUILD
from harness.tools import CORES, in_parallel, tool

PLUGIN = BUILD / "lib" / "whittle-llvm.so"
CLANG_FLAGS = ("-w", "-I/usr/include/csmith")
REMARKS = "whittle-values"
# Without pointers more globals are closed, so that their sets are put to the test too.
STYLES = ((), ("--no-pointers",), ("--no-pointers", "--no-volatiles", "--no-structs"))
SIZE = ("--max-funcs", "4", "--max-block-depth", "3")
# Csmith's programs end at once or never. A limit on CPU time tells which, even on a busy machine.
LIMIT = """
#include <sys/time.h>
__attribute__((constructor)) static void limit_time(void) {
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = MICROSECONDS}, 0);
}
"""
REFERENCE_LIMIT = "-DMICROSECONDS=50000"
PLUGIN_LIMIT = "-DMICROSECONDS=999999"


@dataclass(frozen=True)
class Outcome:
    changes: int
    fault: str | None


def compare(seed: int) -> Outcome | None:
    """Builds a program unoptimized, and with the plug-in: alone or, for odd seeds, inside -O2.

    Returns nothing for a program that does not end.
    """
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str | Path) -> str:
            result = subprocess.run(
                command, cwd=folder, timeout=300, check=True, capture_output=True, text=True
            )
            return result.stdout + result.stderr

        def clang(*arguments: str) -> str:
            return run(tool("clang-22"), *CLANG_FLAGS, *arguments)

        source = run(tool("csmith"), "--seed", str(seed), *SIZE, *STYLES[seed % len(STYLES)])
        Path(folder, "a.c").write_text(source + LIMIT)
        clang(REFERENCE_LIMIT, "a.c")
        try:
            expected = run("./a.out")
        except subprocess.CalledProcessError:
            return None
        try:
            optimized = (PLUGIN_LIMIT, "-O2", "a.c")
            if seed % 2:
                remarks = clang(*optimized, f"-fpass-plugin={PLUGIN}", f"-Rpass={REMARKS}")
            else:
                clang(*optimized, "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c")
                opt = [tool("opt-22"), f"-load-pass-plugin={PLUGIN}", f"-pass-remarks={REMARKS}"]
                remarks = run(*opt, "-passes=function(sroa),whittle-values", "a.bc", "-o", "b.bc")
                clang("b.bc")
            fault = None if run("./a.out") == expected else f"seed {seed} prints something else"
        except subprocess.SubprocessError as error:
            return Outcome(0, f"seed {seed}: {error}")
        return Outcome(remarks.count("remark:"), fault)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="programs that end")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=CORES)
    options = parser.parse_args()

    seeds = count(options.first_seed)
    outcomes: list[Outcome] = []
    while missing := options.count - len(outcomes):
        batch = in_parallel(compare, islice(seeds, missing), options.jobs)
        outcomes += filter(None, batch)
    faults = [outcome.fault for outcome in outcomes if outcome.fault]
    for fault in faults:
        print(fault)
    print(
        f"{len(faults)} of {len(outcomes)} programs differ;"
        f" the plug-in made {sum(outcome.changes for outcome in outcomes)} changes in them;"
        f" {next(seeds) - options.first_seed - len(outcomes)} more did not end without it"
    )
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
