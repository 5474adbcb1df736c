"""How CPU time and memory grow when a shader of some shape is ten times as large.

Fails where either grows more than 15 times, or an output is invalid.
"""

import argparse
import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.assembly import Shader, assembly
from harness.control_shapes import CONTROL_SHAPES, entry_points
from harness.measure import cpu_usage, peak_megabytes
from harness.modules import code_size
from harness.shapes import GLSL_SHAPES
from harness.table import print_table
from harness.tools import CACHE, WHITTLE, Command, failure, invalidity, tool
from harness.value_shapes import VALUE_SHAPES, deep_struct
from harness.variable_shapes import VARIABLE_SHAPES

SCALE = 10
MAX_GROWTH = 15
# Smaller costs are lost in the noise, as where a flag finds nothing to do.
LEAST_SECONDS = 0.0003
LEAST_MEGABYTES = 0.3

# The large shapes are beyond SPIR-V's universal limits.
NO_LIMITS = [
    f"--max-{limit}=0xFFFFFFFF"
    for limit in (
        "struct-members",
        "struct-depth",
        "local-variables",
        "global-variables",
        "switch-branches",
        "function-args",
        "control-flow-nesting-depth",
        "access-chain-indexes",
    )
]

GLSLANG = ("glslang", "--quiet", "-V", "-S", "comp")
ASSEMBLER = ("spirv-as", "--target-env", "spv1.4")


@dataclass(frozen=True)
class Case:
    shape: str
    source: Callable[[int], str]
    size: int
    compiler: tuple[str, ...]
    flag: str

    @property
    def title(self) -> str:
        debug = " -gV" if "-gV" in self.compiler else ""
        return f"{self.shape.replace('_', ' ')},{debug} {self.flag}"


@dataclass(frozen=True)
class Cost:
    """Time and memory are those beyond what an empty shader takes."""

    size_in: int
    size_out: int
    cpu_seconds: float
    megabytes: float


def cases(flag: str) -> Iterator[Case]:
    for glsl, size in GLSL_SHAPES.items():
        yield Case(glsl.__name__, glsl, size, GLSLANG, flag)
        yield Case(glsl.__name__, glsl, size, (*GLSLANG, "-gV"), flag)
    for shape, size in (CONTROL_SHAPES | VARIABLE_SHAPES | VALUE_SHAPES).items():
        source = partial(assembly, shape)
        yield Case(shape.__name__, source, size, ASSEMBLER, flag)
        if shape is entry_points:
            yield Case(shape.__name__, source, size, ASSEMBLER, "--resolve-binding-conflicts")


def compiled(name: str, source: str, compiler: tuple[str, ...]) -> Path:
    """Kept between runs, since compiling takes far longer than what is measured."""
    digest = hashlib.sha1(" ".join([*compiler, source]).encode()).hexdigest()[:8]
    module = CACHE / "shapes" / f"{name}-{digest}.spv"
    if not module.exists():
        module.parent.mkdir(parents=True, exist_ok=True)
        text = module.with_suffix(".txt")
        text.write_text(source)
        subprocess.run([tool(compiler[0]), *compiler[1:], text, "-o", module], check=True)
    return module


def both_sizes(case: Case) -> list[Path]:
    sizes = (case.size, case.size * SCALE)
    return [compiled(f"{case.shape}-{size}", case.source(size), case.compiler) for size in sizes]


def measure(case: Case, scratch: Path, options: argparse.Namespace) -> list[Cost] | None:
    """The costs at the usual size and at the large one."""
    modules = both_sizes(case)
    limits = NO_LIMITS if options.optimizer == WHITTLE else []
    outputs = [scratch / "usual.spv", scratch / "large.spv"]
    commands: list[Command] = [
        [options.optimizer, case.flag, module, "-o", output, *limits]
        for module, output in zip(modules, outputs, strict=True)
    ]
    # spirv-val visits each leaf of that type, and would never end.
    validated = [] if case.shape == deep_struct.__name__ else outputs[: 1 + options.validate]
    for command, output in zip(commands, outputs, strict=True):
        problem = failure(*command, timeout=options.timeout)
        if problem or (output in validated and (problem := invalidity(output))):
            print(f"{command[2]}, {case.flag}: {problem}", flush=True)
            return None

    empty = compiled("empty", Shader().text(), ASSEMBLER)
    commands.append([options.optimizer, case.flag, empty, "-o", scratch / "empty.spv"])
    # The sizes take turns, so that a busy spell of the machine falls on all alike.
    rounds = [[cpu_usage(*it).cpu_seconds for it in commands] for _ in range(options.repeats)]
    *seconds, empty_seconds = map(min, zip(*rounds, strict=True))
    *peaks, empty_peak = (peak_megabytes(*command) for command in commands)
    return [
        Cost(code_size(module), code_size(output), cpu - empty_seconds, peak - empty_peak)
        for module, output, cpu, peak in zip(modules, outputs, seconds, peaks, strict=True)
    ]


def growth(usual: Cost, large: Cost) -> tuple[float, float]:
    """Of the CPU time, and of the memory."""
    return (
        large.cpu_seconds / max(usual.cpu_seconds, LEAST_SECONDS),
        large.megabytes / max(usual.megabytes, LEAST_MEGABYTES),
    )


def row(case: Case, usual: Cost, large: Cost) -> list[str]:
    cpu, memory = growth(usual, large)
    return [
        case.title,
        f"{usual.size_in:,} to {usual.size_out:,}",
        f"{large.size_in:,} to {large.size_out:,}",
        f"{usual.cpu_seconds * 1000:.1f} ms",
        f"{cpu:.1f}x",
        f"{usual.megabytes:.1f} MB",
        f"{memory:.1f}x",
    ]


def main() -> int:
    names = sorted({case.shape for case in cases("-O")})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--shape", action="append", choices=names, metavar="NAME", help="only this shape"
    )
    parser.add_argument("--flag", action="append", help="instead of -O, as in --flag=-Os")
    parser.add_argument("--optimizer", type=tool, default=WHITTLE, help="with spirv-opt's usage")
    parser.add_argument("--repeats", type=int, default=5, help="the fastest run counts")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for one run")
    parser.add_argument("--validate", action="store_true", help="the large outputs too; slow")
    options = parser.parse_args()

    rows, failed = [], []
    for case in (case for flag in options.flag or ["-O"] for case in cases(flag)):
        if case.shape not in (options.shape or names):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            costs = measure(case, Path(scratch), options)
        if costs:
            rows.append(row(case, *costs))
        if not costs or max(growth(*costs)) > MAX_GROWTH:
            failed.append(case.title)
    at_scale = f"At {SCALE}x"
    print_table(["Shape", "Instructions", at_scale, "CPU", at_scale, "Memory", at_scale], rows)
    for title in failed:
        print(f"failed, or grew more than {MAX_GROWTH} times: {title}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
