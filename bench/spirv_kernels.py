"""Optimizes OpenCL kernels, validates the results, and compares what both write on PoCL.

Without a folder it takes seeded random kernels. A folder may hold OpenCL C (*.cl), which each of
the chosen compilers builds, and SPIR-V (*.spv).
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from devtool.paths import BUILD, DEPS
from harness.modules import code_size
from harness.random_kernels import random_kernel_source
from harness.table import print_table
from harness.tools import CORES, WHITTLE, failure, in_parallel, invalidity, tool

_OPENCL = DEPS / "opencl"
# At -O0 clang forbids inlining. "raw" is what its front end makes for -O2, with lifetime markers.
_LEVELS = {"O0": ["-O0"], "raw": ["-O2", "-Xclang", "-disable-llvm-passes"], "O2": ["-O2"]}
_COMPILERS = [f"{route}-{level}" for route in ("translator", "backend") for level in _LEVELS]
# From SPIR-V 1.4 on, the translator leaves variables out of an entry point's interface.
_TRANSLATOR_FLAGS = ["--spirv-max-version=1.3", "--spirv-ext=+SPV_KHR_no_integer_wrap_decoration"]
_COLUMNS = ["modules", "before", "whittle", "spirv-opt", "read back", "same", "not run", "faults"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--count", type=int, default=12, help="of random kernels")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--compilers", nargs="+", choices=_COMPILERS, default=_COMPILERS)
    parser.add_argument("--flags", default="-O", help="for whittle; write --flags=-O")
    parser.add_argument("--no-execution", action="store_true", help="only read the results back")
    parser.add_argument("--jobs", type=int, default=CORES)
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="for failing cases")
    return parser.parse_args()


def build(source: Path, compiler: str, module: Path) -> str | None:
    """Makes the module, by LLVM's own back end or by Khronos's translator, or says why not."""
    if source.suffix == ".spv":
        shutil.copy(source, module)
        return None
    route, level = compiler.split("-")
    # Without GNU's rules, a function that is only `inline` has no definition to call.
    flags = ["-cl-std=CL2.0", "-fgnu89-inline", "-w", "-c", *_LEVELS[level], str(source)]
    if route == "backend":
        return failure(tool("clang-22"), "--target=spirv64", *flags, "-o", module)
    bitcode = module.with_suffix(".bc")
    return failure(
        _OPENCL / "bin/clang-19", "--target=spir64", "-emit-llvm", *flags, "-o", bitcode
    ) or failure(_OPENCL / "bin/llvm-spirv-19", *_TRANSLATOR_FLAGS, bitcode, "-o", module)


def unreadability(module: Path) -> str | None:
    """What the translator or LLVM's verifier holds against a module."""
    bitcode = module.with_suffix(".bc")
    return failure(_OPENCL / "bin/llvm-spirv-19", "-r", module, "-o", bitcode) or failure(
        _OPENCL / "bin/clang-19", "-w", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
        "-fverify-intermediate-code", "--target=spir64", bitcode, "-o", module.with_suffix(".o"),
    )  # fmt: skip


def digests(module: Path) -> dict[str, str]:
    """For each kernel a digest of what it writes, or "failed"."""
    environment = os.environ | {
        "OCL_ICD_VENDORS": str(_OPENCL / "etc/OpenCL/vendors"),
        "PATH": f"{_OPENCL / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "POCL_CACHE_DIR": str(module.with_suffix(".cache")),
        # Work-items then run one by one, so that even a race has one outcome.
        "POCL_WORK_GROUP_METHOD": "loops",
    }
    command = [sys.executable, "-m", "harness.opencl_runner", str(module)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return dict(line.split() for line in done.stdout.splitlines())


def examine(before: Path, options: argparse.Namespace) -> tuple[Counter[str], list[str]]:
    """The figures of one module, and whittle's faults."""
    after, peers = before.with_name("after.spv"), before.with_name("peer.spv")
    if problem := failure(WHITTLE, *shlex.split(options.flags), before, "-o", after):
        return Counter(), [problem]
    faults = [problem] if (problem := invalidity(after)) else []
    if (problem := unreadability(after)) and not unreadability(before):
        faults.append(problem)
    if failure(tool("spirv-opt"), "-O", before, "-o", peers):
        peers = before
    sizes = {"before": before, "whittle": after, "spirv-opt": peers}
    counts = Counter({"modules": 1} | {name: code_size(path) for name, path in sizes.items()})
    counts["read back"] = problem is None
    if not options.no_execution:
        expected, results = digests(before), digests(after)
        # A kernel that reads what it has not written may differ even from itself.
        repeated = expected if results == expected else digests(before)
        for name, digest in expected.items():
            if digest == "failed" or repeated[name] != digest:
                counts["not run"] += 1
            elif results[name] == digest:
                counts["same"] += 1
            else:
                faults.append(f"{name} " + ("fails" if results[name] == "failed" else "differs"))
    return counts, faults


def measure(source: Path, compiler: str, options: argparse.Namespace) -> Counter[str]:
    name = f"{source.stem}-{compiler}"
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "before.spv")
        if problem := build(source, compiler, module) or invalidity(module):
            print(f"{name}: no valid input: {problem}", flush=True)
            return Counter()
        counts, faults = examine(module, options)
        for fault in faults:
            print(f"{name}: {fault}", flush=True)
        if faults:
            options.keep.mkdir(parents=True, exist_ok=True)
            shutil.copy(module, options.keep / f"{name}.spv")
    return counts + Counter(faults=len(faults))


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        if not options.folder:
            for seed in range(options.first_seed, options.first_seed + options.count):
                (folder / f"{seed}.cl").write_text(random_kernel_source(seed))
        jobs = [(path, name) for name in options.compilers for path in sorted(folder.glob("*.cl"))]
        jobs += [(path, "given") for path in sorted(folder.glob("*.spv"))]
        if not jobs:
            sys.exit(f"{folder} has no *.cl or *.spv file")
        figures = in_parallel(lambda job: measure(*job, options), jobs, options.jobs)
    totals: dict[str, Counter[str]] = {}
    for (_, compiler), counts in zip(jobs, figures, strict=True):
        totals.setdefault(compiler, Counter()).update(counts)
    print("Instructions; outputs that LLVM reads; kernels that write the same, or fail as given:")
    rows = [[name, *(counts[column] for column in _COLUMNS)] for name, counts in totals.items()]
    print_table(["compiler", *_COLUMNS], rows)
    return 1 if any(counts["faults"] for counts in totals.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
