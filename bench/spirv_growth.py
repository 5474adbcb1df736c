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

from harness.assembly import assembly
from harness.control_shapes import CONTROL_SHAPES, entry_points
from harness.measure import cpu_usage, empty_program, peak_megabytes
from harness.modules import code_size
from harness.shapes import GLSL_SHAPES
from harness.table import print_table
from harness.tools import CACHE, WHITTLE, Command, failure, invalidity, tool
from harness.value_shapes import VALUE_SHAPES
from harness.variable_shapes import VARIABLE_SHAPES

SCALE = 10
MAX_GROWTH = 15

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
    """Time and memory are those beyond what an empty process takes."""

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


def compiled(case: Case, size: int) -> Path:
    """Kept between runs, since compiling takes far longer than what is measured."""
    source = case.source(size)
    digest = hashlib.sha1(" ".join([*case.compiler, source]).encode()).hexdigest()[:8]
    module = CACHE / "shapes" / f"{case.shape}-{size}-{digest}.spv"
    if not module.exists():
        module.parent.mkdir(parents=True, exist_ok=True)
        text = module.with_suffix(".txt")
        text.write_text(source)
        subprocess.run([tool(case.compiler[0]), *case.compiler[1:], text, "-o", module], check=True)
    return module


def least_cpu_seconds(command: Command, repeats: int) -> float:
    return min(cpu_usage(*command).cpu_seconds for _ in range(repeats))


def measure(case: Case, scale: int, options: argparse.Namespace) -> Cost | None:
    module = compiled(case, case.size * scale)
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "out.spv")
        command = [options.optimizer, case.flag, module, "-o", output]
        problem = failure(*command, timeout=options.timeout)
        if not problem and (scale == 1 or options.validate):
            problem = invalidity(output)
        if problem:
            print(f"{module}, {case.flag}: {problem}", flush=True)
            return None
        return Cost(
            code_size(module),
            code_size(output),
            least_cpu_seconds(command, options.repeats)
            - least_cpu_seconds([empty_program()], options.repeats),
            peak_megabytes(*command) - peak_megabytes(empty_program()),
        )


def growth(usual: Cost, large: Cost) -> tuple[float, float]:
    """Of the CPU time, and of the memory."""
    return large.cpu_seconds / usual.cpu_seconds, large.megabytes / usual.megabytes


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
        usual = measure(case, 1, options)
        large = usual and measure(case, SCALE, options)
        if usual and large:
            rows.append(row(case, usual, large))
        if not (usual and large) or max(growth(usual, large)) > MAX_GROWTH:
            failed.append(case.title)
    at_scale = f"At {SCALE}x"
    print_table(["Shape", "Instructions", at_scale, "CPU", at_scale, "Memory", at_scale], rows)
    for title in failed:
        print(f"failed, or grew more than {MAX_GROWTH} times: {title}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
