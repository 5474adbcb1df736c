"""Breaks ownership in seeded ways, and compares Whittle's verdicts with the toolchain's."""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import swift

END = re.compile(r"  (destroy_value|end_borrow|dealloc_stack|end_access|abort_apply) (%\d+)")
UNARY = re.compile(r"  (%\d+) = (copy_value|begin_borrow|move_value)(?: \[\w+\])* (%\d+)")
BORROWED_LOAD = re.compile(r"  %\d+ = load_borrow ")
COPIED_LOAD = re.compile(r"  %\d+ = load \[copy\] ")
TERMINATOR = re.compile(
    r"  (br|cond_br|return|throw\w*|unreachable|unwind|yield|switch_\w+|try_apply|\w+_br)\b"
)

REASON = re.compile(r"^(?:SIL |Found |Error! |Error: |Have |.*: error: ).*", re.MULTILINE)

Lines = list[str]


def delete(lines: Lines, at: int, _: random.Random) -> None:
    del lines[at]


def repeat(lines: Lines, at: int, _: random.Random) -> None:
    lines.insert(at, lines[at])


def hoist(lines: Lines, at: int, rng: random.Random) -> None:
    """Moves an end up within its block, though not above the definition of its operand."""
    operand = re.findall(r"%\d+", lines[at])[0]
    for _ in range(rng.randint(1, 6)):
        above = lines[at - 1]
        if (
            not above.startswith("  ")
            or re.search(operand + r"\b", above.partition(" = ")[0])
            and " = " in above
        ):
            return
        lines[at - 1], lines[at] = lines[at], above
        at -= 1


def sink(lines: Lines, at: int, rng: random.Random) -> None:
    for _ in range(rng.randint(1, 4)):
        if TERMINATOR.match(lines[at + 1]):
            return
        lines[at + 1], lines[at] = lines[at], lines[at + 1]
        at += 1


def bypass(lines: Lines, at: int, _: random.Random) -> None:
    """Uses the operand of a copy, borrow or move in place of its result."""
    result, operand = re.findall(r"%\d+", lines.pop(at))[:2]
    while not lines[at].startswith("}"):
        lines[at] = re.sub(result + r"\b", operand, lines[at])
        at += 1


def copy_for_borrow(lines: Lines, at: int, _: random.Random) -> None:
    lines[at] = lines[at].replace("load_borrow", "load [copy]")


def borrow_for_copy(lines: Lines, at: int, _: random.Random) -> None:
    """Also turns the destroys into scope ends, so the result is valid if the memory holds still."""
    result = lines[at].split()[0]
    lines[at] = lines[at].replace("load [copy]", "load_borrow")
    while not lines[at].startswith("}"):
        lines[at] = re.sub(
            rf"destroy_value( \[\w+\])? {result}\b", f"end_borrow {result}", lines[at]
        )
        at += 1


MUTATIONS: list[tuple[re.Pattern[str], Callable[[Lines, int, random.Random], None]]] = [
    (END, delete),
    (END, repeat),
    (END, hoist),
    (END, hoist),
    (END, sink),
    (UNARY, bypass),
    (BORROWED_LOAD, copy_for_borrow),
    (COPIED_LOAD, borrow_for_copy),
]


@dataclass(frozen=True)
class Outcome:
    name: str
    we_accept: bool
    they_accept: bool
    reason: str

    @property
    def is_explained(self) -> bool:
        """The toolchain misses most uses of a stack slot after its `dealloc_stack`."""
        is_use_after_free = not self.we_accept and "is used after it is freed" in self.reason
        return self.we_accept == self.they_accept or is_use_after_free


def mutate(originals: dict[str, Lines], seed: int) -> tuple[str, Lines]:
    rng = random.Random(seed)
    while True:
        program = rng.choice(sorted(originals))
        lines = list(originals[program])
        pattern, mutation = rng.choice(MUTATIONS)
        places = [at for at, line in enumerate(lines) if pattern.match(line)]
        if places:
            at = rng.choice(places)
            mutation(lines, at, rng)
            if lines != originals[program]:
                return f"seed {seed}: {mutation.__name__} at {program}:{at + 1}", lines


def judge(originals: dict[str, Lines], seed: int, folder: Path) -> Outcome:
    name, lines = mutate(originals, seed)
    sil = folder / f"mutant-{seed}.sil"
    sil.write_text("\n".join(lines) + "\n")
    ours = swift.run(swift.WHITTLE, "verify", sil, check=False)
    if ours.returncode not in (0, 1):
        raise RuntimeError(f"whittle crashed on {name}")
    # The toolchain rejects by aborting, and symbolizing that takes far longer than verifying.
    command = swift.sil_opt(sil, "-disable-symbolication", "-o", "/dev/null")
    theirs = swift.run(*command, check=False)
    if (ours.returncode == 0) == (theirs.returncode == 0):
        sil.unlink()
    reasons = REASON.findall(theirs.stderr if theirs.returncode else ours.stderr)
    return Outcome(name, ours.returncode == 0, theirs.returncode == 0, "".join(reasons[:1]))


def code_lines(sil: Path) -> Lines:
    """Without comment lines, so that every step of a move crosses an instruction."""
    return [line for line in sil.read_text().splitlines() if not line.lstrip().startswith("//")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    swift.add_options(parser)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the mutants on which we differ")
    options = parser.parse_args()
    swift.require_swift()

    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(2) as pool:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        sources = swift.PROGRAMS[:: options.every]
        originals = {source.stem: code_lines(swift.emit(source, folder)) for source in sources}
        seeds = range(options.first_seed, options.first_seed + options.count)
        outcomes = list(pool.map(lambda seed: judge(originals, seed, folder), seeds))

    verdicts = Counter((outcome.we_accept, outcome.they_accept) for outcome in outcomes)
    unexplained = [outcome for outcome in outcomes if not outcome.is_explained]
    for outcome in unexplained:
        print(f"{outcome.name}: {outcome.reason[:300]}")
    print(f"both reject           {verdicts[False, False]:5}")
    print(f"both accept           {verdicts[True, True]:5}")
    print(f"only swiftc rejects   {verdicts[True, False]:5}")
    print(f"only Whittle rejects  {verdicts[False, True]:5}")
    print(f"unexplained           {len(unexplained):5}")
    sys.exit(1 if unexplained else 0)


if __name__ == "__main__":
    main()
