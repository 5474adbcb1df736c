"""`whittle -O` beside `spirv-opt -O` on real shaders: validity, size, CPU time and memory."""

import argparse
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import corpora
from harness.measure import cpu_usage, empty_program, peak_megabytes
from harness.modules import code_size
from harness.table import print_table
from harness.tools import WHITTLE, Command, failure, invalidity, tool

# The samples' file names say which compiler made them.
_FRONT_ENDS = {
    "glslang": ("shaders_glsl_",),
    "DXC": ("shaders_hlsl_",),
    "glslang and DXC": ("shaders_glsl_", "shaders_hlsl_"),
    "Slang": ("shaders_slang_",),
}


@dataclass(frozen=True)
class Measurement:
    name: str
    fault: str | None
    size_in: int
    size_out: int
    peer_size: int
    # CPU seconds, less those of an empty process that ran just before.
    cpu: float
    peer_cpu: float
    megabytes: float


def measure(module: Path, flags: list[str], scratch: Path) -> Measurement:
    output, peer_output = scratch / "whittle.spv", scratch / "peer.spv"
    ours: Command = [WHITTLE, *flags, module, "-o", output]
    theirs: Command = [tool("spirv-opt"), "-O", module, "-o", peer_output]
    fault = failure(*ours) or invalidity(output)
    megabytes = peak_megabytes(*ours)
    output.unlink(missing_ok=True)
    peer_output.unlink(missing_ok=True)
    empty, usage, peer = cpu_usage(empty_program()), cpu_usage(*ours), cpu_usage(*theirs)
    return Measurement(
        name=module.name,
        fault=fault,
        size_in=code_size(module),
        size_out=code_size(module if fault else output),
        peer_size=code_size(peer_output if peer.succeeded else module),
        cpu=usage.cpu_seconds - empty.cpu_seconds,
        peer_cpu=peer.cpu_seconds - empty.cpu_seconds,
        megabytes=megabytes,
    )


def summary(name: str, results: list[Measurement]) -> list[object]:
    size_out, peer_size = sum(r.size_out for r in results), sum(r.peer_size for r in results)
    cpu, peer_cpu = sum(r.cpu for r in results), sum(r.peer_cpu for r in results)
    return [
        name,
        f"{sum(r.fault is None for r in results)} of {len(results)}",
        f"{sum(r.size_in for r in results):,}",
        f"{peer_size:,}",
        f"{size_out:,}",
        f"{size_out / peer_size:.3f}",
        f"{peer_cpu:.2f} s",
        f"{cpu:.3f} s",
        f"{peer_cpu / cpu:.1f}x" if cpu > 0 else "too fast to tell",
        f"{max(r.megabytes for r in results):.1f} MB",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("--flags", default="-O", help="for whittle; write --flags=-O")
    options = parser.parse_args()
    rows, faults = [], 0
    for name, modules in corpora.selected(options).items():
        with tempfile.TemporaryDirectory() as scratch:
            results = [measure(m, shlex.split(options.flags), Path(scratch)) for m in modules]
        for result in results:
            if result.fault:
                print(f"{name}/{result.name}: {result.fault}")
                faults += 1
        rows.append(summary(name, results))
        for front_end, prefix in _FRONT_ENDS.items():
            if part := [result for result in results if result.name.startswith(prefix)]:
                rows.append(summary(f"  {front_end}", part))
    sizes = ["Instructions in", "spirv-opt", "whittle", "Ratio"]
    costs = ["CPU, spirv-opt", "whittle", "Less by", "Peak memory"]
    print_table(["Corpus", "Valid", *sizes, *costs], rows)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
