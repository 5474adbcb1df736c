"""Measures the constants of the LLVM plug-in's cost models, and compares them with its own.

Each row runs two programs that differ in one call, written before and after a transform. The call
lies in a function that makes another call first, so that it has a frame and its arguments have to
be moved into place, as in real code. Every target and every version is called equally often.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from devtool.paths import ROOT
from harness.table import print_table
from harness.tools import Command, tool

CONSTANTS = ROOT / "src" / "llvm" / "measured_costs.h"
# The most, in instructions, by which a constant may differ from its measurement.
TOLERANCE = 0.25
COUNTED_CALLS = 120_000
TIMED_CALLS = 12_000_000
WAYS = (2, 3, 4)
TRIPS = 16

PROGRAM = """
#include <stdlib.h>
#define OPAQUE __attribute__((noinline))
typedef struct Object Object;
typedef int Target(Object* $PARAMETERS);
struct Object { Target* run; int mode; volatile int fields[4]; };
OPAQUE void other(void) { __asm__ volatile("" ::: "memory"); }
OPAQUE int work(Object* o, int field) { return o->fields[field]; }
$FUNCTIONS
OPAQUE int site(Object* o, int a, int b, int c) { other(); int r; $SITE; other(); return r; }

enum { kPeriod = 120000 };
static unsigned char order[kPeriod];
int main(int, char** words) {
  static Object objects[] = {{t0, 0}, {t1, 1}, {t2, 2}, {t3, 3}};
  for (int i = 0; i < kPeriod; ++i) order[i] = i % $WAYS;
  for (int i = 1; i < kPeriod && words[2]; ++i) {
    int j = rand() % i, old = order[i];
    order[i] = order[j], order[j] = old;
  }
  for (int rounds = atoi(words[1]) / kPeriod; rounds > 0; --rounds)
    for (int i = 0; i < kPeriod; ++i) {
      volatile int result = site(&objects[order[i]], i, rounds, order[i]);
    }
}
"""
LEAF = "return o->fields[N];"


def program(site: str, ways: int = 1, *, body: str = LEAF, inlines: bool = False,
            parameters: str = "", functions: str = "") -> str:  # fmt: skip
    """A program whose targets t0 to t3 have `body`, in which N is the target's number."""
    start = "" if inlines else "OPAQUE "
    for n in range(4):
        functions += f"{start}int t{n}(Object* o{parameters}) {{ {body.replace('N', str(n))} }}\n"
    parts = {"PARAMETERS": parameters, "FUNCTIONS": functions, "SITE": site, "WAYS": str(ways)}
    return re.sub(r"\$(\w+)", lambda match: parts[match[1]], PROGRAM)


def choice(ways: int, test: str, call: str) -> str:
    """Makes `call` for the first N that passes `test`, or for the last N."""
    arms = [f"{test} ? {call} : ".replace("N", str(n)) for n in range(ways - 1)]
    return "r = " + "".join(arms) + call.replace("N", str(ways - 1))


def chain(ways: int, after: str = "", body: str = LEAF) -> tuple[str, str]:
    sites = "r = o->run(o)", choice(ways, "o->run == tN", "tN(o)")
    before, chained = (program(site + after, ways, body=body) for site in sites)
    return before, chained


def inlining(body: str, parameters: str = "", arguments: str = "") -> tuple[str, str]:
    site = f"r = t0(o{arguments})"
    return (
        program(site, body=body, parameters=parameters),
        program(site, body=body, parameters=parameters, inlines=True),
    )


def dispatch(ways: int) -> tuple[str, str]:
    """The versions are no faster than the function, so only the switch counts."""
    cases = [f"case {n}: r = t{n}(o, o->mode); break;" for n in range(ways - 1)]
    switch = f"switch (o->mode) {{ {' '.join(cases)} default: r = t{ways - 1}(o, o->mode); }}"
    return (
        program("r = t0(o, o->mode)", ways, parameters=", int mode"),
        program(switch, ways, parameters=", int mode"),
    )


def folded_test() -> tuple[str, str]:
    def loop(mode: str) -> str:
        step = f"if ({mode}) o->fields[0] = i; else o->fields[1];"
        return f'_Pragma("nounroll") for (int i = 0; i < {TRIPS}; ++i) {{ {step} }} return 0;'

    site = choice(2, "o->mode == N", "tN(o, o->mode)")
    before, after = (
        program(site, 2, body=loop(mode), parameters=", int mode") for mode in ("mode", "N")
    )
    return before, after


ROWS = {
    "direct call": (program("r = o->run(o)"), program("r = t0(o)")),
    **{f"chain of {ways}": chain(ways) for ways in WAYS},
    "chain of 2 on a select": (
        program("r = (o->mode ? t1 : t0)(o)", 2),
        program("r = o->mode ? t1(o) : t0(o)", 2),
    ),
    "chain of 2, result tested": chain(2, "; if (r) work(o, 0); r = 0", f"o->fields[N]; {LEAF}"),
    "chain of 2, result known": chain(2, "; if (r) work(o, 0); r = 0", "o->fields[N]; return 0;"),
    "inlining, 1 argument": inlining(LEAF),
    "inlining, 4 arguments": inlining(
        "o->fields[1] = a, o->fields[2] = b, o->fields[3] = c; " + LEAF,
        ", int a, int b, int c",
        ", a, b, c",
    ),
    "inlining a wrapper": inlining("return work(o, N);"),
    **{f"switch among {ways} versions": dispatch(ways) for ways in WAYS},
    f"folding a test in {TRIPS} trips": folded_test(),
}


@dataclass(frozen=True)
class Cost:
    instructions: float
    # Where the targets take turns, and where their order is random.
    nanoseconds: tuple[float, ...]


def instructions(binary: Path, calls: int) -> int:
    flags = ["--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={binary}.counts"]
    subprocess.run([tool("valgrind"), *flags, binary, str(calls)], check=True, capture_output=True)
    return int(Path(f"{binary}.counts").read_text().rpartition("summary:")[2])


def seconds(*command: str | Path) -> float:
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


def measure(source: str, binary: Path, repeats: int) -> Cost:
    """The cost of the whole program, divided by its calls."""
    clang: Command = [tool("clang-22"), "-O2", "-w", "-xc", "-", "-o", binary]
    subprocess.run(clang, input=source, text=True, check=True)
    times = (
        min(seconds(binary, str(TIMED_CALLS), *order) for _ in range(repeats)) * 1e9 / TIMED_CALLS
        for order in ([[], ["shuffled"]] if repeats else [])
    )
    return Cost(instructions(binary, COUNTED_CALLS) / COUNTED_CALLS, tuple(times))


def constants(added: dict[str, float]) -> dict[str, float]:
    """Fits the constants of measured_costs.h to the instructions that each row adds."""
    comparisons = [mean(min(n + 1, ways - 1) for n in range(ways)) for ways in WAYS]
    chains = [added[f"chain of {ways}"] for ways in WAYS]
    switches = [added[f"switch among {ways} versions"] for ways in WAYS]
    argument = (added["inlining, 1 argument"] - added["inlining, 4 arguments"]) / 3
    return {
        "kComparison": sum(chains) / sum(comparisons),
        "kChainOnSelect": added["chain of 2 on a select"],
        "kKnownResult": added["chain of 2, result tested"] - added["chain of 2, result known"],
        "kInlinedCall": -added["inlining, 1 argument"] - argument,
        "kInlinedArgument": argument,
        "kInlinedWrapper": -added["inlining a wrapper"],
        "kDispatchPerVersion": sum(switches) / sum(WAYS),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--repeats", type=int, default=5, help="timed runs; the least counts")
    repeats = parser.parse_args().repeats
    added, rows = {}, []
    with tempfile.TemporaryDirectory() as folder:
        for name, sources in ROWS.items():
            before, after = (measure(source, Path(folder) / "a", repeats) for source in sources)
            added[name] = after.instructions - before.instructions
            times = zip(before.nanoseconds, after.nanoseconds, strict=True)
            rows.append([name, f"{added[name]:+.2f}", *(f"{new - old:+.1f}" for old, new in times)])
    print_table(["A call", "Instructions", "ns, in turn", "ns, shuffled"][: len(rows[0])], rows)

    ours = dict(re.findall(r"constexpr double (\w+) = (.+);", CONSTANTS.read_text()))
    measured = constants(added)
    print_table(
        ["Constant", "Measured", CONSTANTS.name],
        [[name, f"{value:.2f}", ours[name]] for name, value in measured.items()],
    )
    return int(any(abs(value - float(ours[name])) > TOLERANCE for name, value in measured.items()))


if __name__ == "__main__":
    sys.exit(main())
