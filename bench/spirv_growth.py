"""How CPU time and memory grow when a shader of some shape is ten times as large."""

import argparse
import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.measure import cpu_usage, empty_program, peak_megabytes
from harness.modules import code_size
from harness.shapes import SHAPES
from harness.table import print_table
from harness.tools import CACHE, WHITTLE, failure, invalidity, tool


@dataclass(frozen=True)
class Cost:
    size_in: int
    size_out: int
    cpu_seconds: float
    megabytes: float


def compiled(name: str, source: str, debug: bool) -> Path:
    """Kept between runs, since glslang takes far longer than what is measured."""
    digest = hashlib.sha1(source.encode()).hexdigest()[:8]
    module = CACHE / "shapes" / f"{name}-{digest}{'-debug' if debug else ''}.spv"
    if not module.exists():
        module.parent.mkdir(parents=True, exist_ok=True)
        module.with_suffix(".comp").write_text(source)
        command = [tool("glslang"), "--quiet", "-V", *(["-gV"] if debug else [])]
        subprocess.run([*command, module.with_suffix(".comp"), "-o", module], check=True)
    return module


def measure(module: Path, validate: bool, options: argparse.Namespace) -> Cost | None:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "out.spv")
        command = [options.optimizer, "-O", module, "-o", output]
        problem = failure(*command, timeout=options.timeout)
        if problem or (problem := invalidity(output) if validate else None):
            print(f"{module}: {problem}", flush=True)
            return None
        cpu = min(cpu_usage(*command).cpu_seconds for _ in range(options.repeats))
        empty = min(cpu_usage(empty_program()).cpu_seconds for _ in range(options.repeats))
        return Cost(code_size(module), code_size(output), cpu - empty, peak_megabytes(*command))


def row(shape: Callable[[int], str], debug: bool, options: argparse.Namespace) -> list[str] | None:
    name, count = shape.__name__, SHAPES[shape]
    usual = measure(compiled(name, shape(count), debug), True, options)
    large = measure(compiled(f"{name}-10x", shape(10 * count), debug), options.validate, options)
    if not (usual and large):
        return None
    return [
        name.replace("_", " ") + (", -gV" if debug else ""),
        f"{usual.size_in:,} to {usual.size_out:,}",
        f"{large.size_in:,} to {large.size_out:,}",
        f"{usual.cpu_seconds * 1000:.1f} ms",
        f"{large.cpu_seconds * 1000:.1f} ms",
        f"{large.cpu_seconds / usual.cpu_seconds:.1f}x",
        f"{large.megabytes:.0f} MB",
    ]


def main() -> int:
    names = [shape.__name__ for shape in SHAPES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=names, help="only this shape")
    parser.add_argument("--optimizer", type=tool, default=WHITTLE, help="with spirv-opt's usage")
    parser.add_argument("--repeats", type=int, default=5, help="the fastest run counts")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for one run")
    parser.add_argument("--validate", action="store_true", help="the large outputs too; slow")
    options = parser.parse_args()
    shapes = [shape for shape in SHAPES if shape.__name__ in (options.shape or names)]
    rows = [row(shape, debug, options) for shape in shapes for debug in (False, True)]
    header = ["Shape", "Instructions", "At 10x", "CPU", "At 10x", "Growth", "Memory at 10x"]
    print_table(header, [cells for cells in rows if cells])
    return 0 if all(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
