"""`whittle -Os` beside `spirv-opt -Os` on real shaders: validity, instructions and bytes."""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import corpora
from harness.modules import code_size
from harness.table import print_table
from harness.tools import WHITTLE, failure, in_parallel, invalidity, tool


@dataclass(frozen=True)
class Sizes:
    """Each pair is the peer's and ours. A run that fails counts with its input."""

    fault: str | None
    instructions: tuple[int, int]
    bytes: tuple[int, int]


def measure(module: Path) -> Sizes:
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = Path(scratch, "peer.spv"), Path(scratch, "whittle.spv")
        if failure(tool("spirv-opt"), "-Os", "--skip-validation", module, "-o", theirs):
            theirs = module
        if fault := failure(WHITTLE, "-Os", module, "-o", ours) or invalidity(ours):
            ours = module
        if ours.stat().st_size > module.stat().st_size:
            fault = "the result is larger than the input"
        return Sizes(
            fault and f"{module.name}: {fault}",
            (code_size(theirs), code_size(ours)),
            (theirs.stat().st_size, ours.stat().st_size),
        )


def comparison(pairs: list[tuple[int, int]]) -> list[str]:
    theirs, ours = sum(pair[0] for pair in pairs), sum(pair[1] for pair in pairs)
    return [f"{theirs:,}", f"{ours:,}", f"{ours / theirs:.3f}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    rows: list[list[object]] = []
    failed = False
    for name, modules in corpora.selected(parser.parse_args()).items():
        results = in_parallel(measure, modules)
        faults = [result.fault for result in results if result.fault]
        failed |= bool(faults)
        for fault in faults:
            print(f"{name}/{fault}")
        instructions = comparison([result.instructions for result in results])
        sizes = comparison([result.bytes for result in results])
        rows.append(
            [name, f"{len(results) - len(faults)} of {len(results)}", *instructions, *sizes]
        )
    counts = ["Instructions, spirv-opt", "whittle", "Ratio", "Bytes, spirv-opt", "whittle", "Ratio"]
    print_table(["Corpus", "Valid and no larger", *counts], rows)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
