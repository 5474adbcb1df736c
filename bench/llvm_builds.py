"""Builds a whole C program with or without the LLVM plug-in, and measures the result."""

import hashlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from harness.tools import CACHE, tool

DRIVERS = Path(__file__).parent / "llvm_programs"
# A library's sources are compiled unconfigured, so they may call a function without its header.
C_FLAGS = ("-O2", "-w", "-Wno-implicit-function-declaration")
_PASS_ROWS = (" WhittleValuesPass", " WhittleArrayMarksPass")
_INDIRECT_CALL = re.compile(r"^ +(?:%\S+ = )?(?:\w*tail )?(?:call|invoke) [^@\n]*%[\w.]+\(", re.M)


@dataclass(frozen=True)
class Program:
    name: str
    sources: list[Path]
    flags: list[str]


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float


@dataclass(frozen=True)
class Measured:
    output: str
    text_section: int
    # What `size` calls text: all that is read-only.
    text: int
    indirect_calls: int
    instructions: int
    build_seconds: float
    pass_seconds: float


def run(*command: str | Path, folder: Path | None = None) -> Finished:
    """Runs a command and takes its CPU time. Raises if it fails."""
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command, output)
    return Finished(output, usage.ru_utime + usage.ru_stime)


def pass_seconds(report: str) -> float:
    """Sums the User+System column, the last but one, of the plug-in's rows in timing reports."""
    rows = [line for line in report.splitlines() if line.endswith(_PASS_ROWS)]
    return sum(float(re.findall(r"([\d.]+) \(", row)[-2]) for row in rows)


def indirect_calls(module_text: str) -> int:
    return len(_INDIRECT_CALL.findall(module_text))


def preprocessed(source: Path, flags: list[str]) -> str:
    return run(tool("clang-22"), *C_FLAGS, *flags, "-E", "-P", source).output


def find_program(name: str, library: Path | None, flags: list[str]) -> Program:
    """The driver of that name, and the C files of a library's folder that define no `main`."""
    sources = [DRIVERS / f"{name}.c"]
    if library:
        flags = [*flags, f"-I{library}"]
        main = re.compile(r"^int\s+main\s*\(", re.M)
        files = sorted(library.glob("*.c"))
        sources += [file for file in files if not main.search(preprocessed(file, flags))]
    return Program(name, sources, flags)


def _compile(program: Program, folder: Path, *flags: str) -> tuple[list[Path], list[Finished]]:
    objects = [folder / f"{index}-{file.stem}.o" for index, file in enumerate(program.sources)]
    clang = [tool("clang-22"), *C_FLAGS, *program.flags, *flags, "-c"]
    pairs = zip(program.sources, objects, strict=True)
    return objects, [run(*clang, source, "-o", output) for source, output in pairs]


def join(program: Program, folder: Path) -> list[Finished]:
    """Writes joined.bc, the unoptimized program as one module that exports only `main`."""
    objects, steps = _compile(program, folder, "-Xclang", "-disable-llvm-passes", "-emit-llvm")
    internalize = ["-passes=internalize,globaldce", "-internalize-public-api-list=main"]
    return [
        *steps,
        run(tool("llvm-link-22"), *objects, "-o", "linked.bc", folder=folder),
        run(tool("opt-22"), *internalize, "linked.bc", "-o", "joined.bc", folder=folder),
    ]


def _build_with_lto(program: Program, plugin: Path | None, folder: Path) -> list[Finished]:
    compiling = [f"-fpass-plugin={plugin}", "-ftime-report"] if plugin else []
    linking = [f"-Wl,--load-pass-plugin={plugin}", "-Wl,-mllvm,-time-passes"] if plugin else []
    objects, steps = _compile(program, folder, "-flto", *compiling)
    linking += [f"--ld-path={tool('ld.lld-22')}", "-Wl,--save-temps=precodegen"]
    steps += [run(tool("clang-22"), "-O2", "-flto", *linking, *objects, "-lm", folder=folder)]
    next(folder.glob("*.precodegen.bc")).rename(folder / "final.bc")
    return steps


def _build_joined(program: Program, plugin: Path | None, folder: Path) -> list[Finished]:
    loading = [f"-load-pass-plugin={plugin}", "-time-passes"] if plugin else []
    opt = [tool("opt-22"), *loading, "-passes=default<O2>"]
    back_end = [tool("clang-22"), "-O2", "-Xclang", "-disable-llvm-passes"]
    return [
        *join(program, folder),
        run(*opt, "joined.bc", "-o", "final.bc", folder=folder),
        run(*back_end, f"--ld-path={tool('ld.lld-22')}", "final.bc", "-lm", folder=folder),
    ]


# Each writes a.out, and final.bc, the module from which its code was generated.
ROUTES: dict[str, Callable[[Program, Path | None, Path], list[Finished]]] = {
    "lto": _build_with_lto,
    "joined": _build_joined,
}


def _count_instructions(folder: Path) -> tuple[str, int]:
    """Runs a.out in the same surroundings every time. Returns its output, and the count."""
    preloaded = DRIVERS / "repeatable.c"
    run(tool("clang-22"), "-w", "-shared", "-fPIC", preloaded, "-o", folder / "repeatable.so")
    valgrind = [tool("valgrind"), "--tool=cachegrind", "--cache-sim=no", "--log-file=valgrind.log"]
    valgrind += ["--cachegrind-out-file=profile"]
    # Otherwise the shell that starts valgrind passes the folder's name on, which moves the stack.
    environment = ["env", "-i", "LD_PRELOAD=./repeatable.so", "PWD=/proc/self/cwd"]
    output = run(*environment, *valgrind, "./a.out", folder=folder).output
    return output, int((folder / "profile").read_text().rpartition("summary:")[2])


def measure(program: Program, route: str, plugin: Path | None, folder: Path) -> Measured:
    folder.mkdir(parents=True, exist_ok=True)
    steps = ROUTES[route](program, plugin, folder)
    run(tool("llvm-dis-22"), "final.bc", folder=folder)
    sections = run(tool("llvm-size-22"), "-A", folder / "a.out").output.split()
    totals = run(tool("llvm-size-22"), folder / "a.out").output.splitlines()[1].split()
    output, instructions = _count_instructions(folder)
    return Measured(
        output=output,
        text_section=int(sections[sections.index(".text") + 1]),
        text=int(totals[0]),
        indirect_calls=indirect_calls((folder / "final.ll").read_text()),
        instructions=instructions,
        build_seconds=sum(step.seconds for step in steps),
        pass_seconds=sum(pass_seconds(step.output) for step in steps),
    )


def cached_baseline(program: Program, route: str) -> Measured:
    """Measures the build without the plug-in, unless nothing that it depends on has changed."""
    inputs = [route, run(tool("clang-22"), "--version").output, *program.flags]
    inputs += [Path(__file__).read_text(), (DRIVERS / "repeatable.c").read_text()]
    inputs += [preprocessed(source, program.flags) for source in program.sources]
    digest = hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:16]
    entry = CACHE / "llvm-baselines" / f"{program.name}-{digest}.json"
    if not entry.exists():
        with tempfile.TemporaryDirectory() as folder:
            measured = measure(program, route, None, Path(folder))
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_text(json.dumps(asdict(measured)))
    return Measured(**json.loads(entry.read_text()))
