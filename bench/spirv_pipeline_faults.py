"""Plants faults between the stages of random pipelines, and counts those that the check finds.

The pipelines are optimized first, since a fault in a varying that nothing reads cannot show. Some
faults still change no result, so the shares are lower bounds.
"""

import argparse
import sys
import tempfile
from array import array
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from random import Random

from harness.checker import compare_pipelines
from harness.interfaces import (
    FLAT,
    INPUT,
    LOCATION,
    NO_PERSPECTIVE,
    OP_CONSTANT,
    OP_DECORATE,
    OP_FLOAT,
    OUTPUT,
    Interface,
)
from harness.modules import instructions, read_words
from harness.pipelines import Form, Pipeline, compare, compile_pipelines, optimize
from harness.table import print_table
from harness.tools import CORES, in_parallel

_OP_STORE, _OP_ACCESS_CHAIN = 62, 65
_RELAXED_PRECISION = 0
# Changes a 32-bit float by 3 to 6%.
_MANTISSA_BIT = 1 << 19

Words = list[int]
# Gives each way to plant one kind of fault in a module.
Planter = Callable[[Words, Interface], list[Words]]


def _offsets(words: Words, wanted: int) -> list[int]:
    return [at for at, opcode in instructions(words) if opcode == wanted]


def _with(words: Words, changes: dict[int, int]) -> Words:
    return [changes.get(at, word) for at, word in enumerate(words)]


def swap_locations(words: Words, interface: Interface) -> list[Words]:
    """Of two inputs of one type, so that the stages still match."""
    places = {
        words[at + 1]: at + 3 for at in _offsets(words, OP_DECORATE) if words[at + 2] == LOCATION
    }
    inputs = [] if interface.stage == "vert" else interface.variables(INPUT)
    pairs = [(places[a.id], places[b.id]) for a, b in combinations(inputs, 2) if a.type == b.type]
    return [_with(words, {a: words[b], b: words[a]}) for a, b in pairs if words[a] != words[b]]


def drop_an_output(words: Words, interface: Interface) -> list[Words]:
    """Its stores go, and its declaration stays."""
    mutants = []
    for output in [] if interface.stage == "frag" else interface.variables(OUTPUT):
        pointers = {output.id}
        for at in _offsets(words, _OP_ACCESS_CHAIN):
            if words[at + 3] in pointers:
                pointers.add(words[at + 2])
        stores = [at for at in _offsets(words, _OP_STORE) if words[at + 1] in pointers]
        dropped = {at + word for at in stores for word in range(words[at] >> 16)}
        if dropped:
            mutants.append([word for at, word in enumerate(words) if at not in dropped])
    return mutants


def change_interpolation(words: Words, interface: Interface) -> list[Words]:
    """A `noperspective` input of a fragment shader becomes flat or smooth."""
    return [
        _with(words, {at + 2: replacement})
        for at in _offsets(words, OP_DECORATE)
        if interface.stage == "frag" and words[at + 2] == NO_PERSPECTIVE
        for replacement in (FLAT, _RELAXED_PRECISION)
    ]


def change_a_constant(words: Words, interface: Interface) -> list[Words]:
    floats = {words[at + 1] for at in _offsets(words, OP_FLOAT) if words[at + 2] == 32}
    return [
        _with(words, {at + 3: words[at + 3] ^ _MANTISSA_BIT})
        for at in _offsets(words, OP_CONSTANT)
        if words[at + 1] in floats and words[at + 3] != 0
    ]


_PLANTERS: dict[str, Planter] = {
    "Swapped locations": swap_locations,
    "Dropped output": drop_an_output,
    "Changed interpolation": change_interpolation,
    "Wrong constant": change_a_constant,
}


def plant_and_check(pipeline: Pipeline, folder: Path) -> Counter[tuple[str, bool]]:
    """One fault of each kind that fits. Counts them by kind and by whether they were found."""
    counts = Counter[tuple[str, bool]]()
    form = Form(("-O",))
    if optimize(pipeline, form, folder) or compare(pipeline, form, folder, "--rounds=1"):
        return counts
    stages = pipeline.stages_in(folder)
    for kind, plant in _PLANTERS.items():
        mutants = [(s, words) for s in stages for words in plant(list(read_words(s)), Interface(s))]
        if not mutants:
            continue
        stage, words = Random(pipeline.name).choice(mutants)
        faulty = stage.with_suffix(".faulty.spv")
        faulty.write_bytes(array("I", words).tobytes())
        result = compare_pipelines(stages, [faulty if s == stage else s for s in stages])
        counts[kind, result.verdict == "different"] += 1
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="of random pipelines")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=CORES)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        seeds = range(options.first_seed, options.first_seed + options.count)
        pipelines = compile_pipelines(seeds, Path(scratch))
        each = in_parallel(
            lambda p: plant_and_check(p, Path(scratch, "out")), pipelines, options.jobs
        )
    counts = sum(each, Counter[tuple[str, bool]]())
    rows = [[k, counts[k, True] + counts[k, False], counts[k, True]] for k in _PLANTERS]
    print_table(["Fault", "Planted", "Found"], rows)
    return 0 if counts else 1


if __name__ == "__main__":
    sys.exit(main())
