"""Measures the LLVM plug-in on real programs, beside ipsccp and attributor."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import BUILD
from harness.tools import tool

PLUGIN = BUILD / "lib" / "whittle-llvm.so"
PROGRAMS = sorted((Path(__file__).parent / "llvm_programs").glob("*.c"))
CLEANUP = "function(instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce"
# Each pipeline, and what -time-passes calls its last pass.
PIPELINES = {
    "no-op-module": "NoOpModulePass",
    "ipsccp": "IPSCCPPass",
    "attributor": "AttributorPass",
    "whittle-values": "WhittleValuesPass",
    "whittle-values<no-versioning>": "WhittleValuesPass",
    "ipsccp,whittle-values": "WhittleValuesPass",
}
COPIES = 10


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    megabytes: float


def run(*command: str | Path) -> Finished:
    """Runs a command and takes its CPU time and peak memory. Raises if it fails."""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command, output)
    return Finished(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def opt(passes: str, module: Path, *flags: str | Path) -> Finished:
    return run(tool("opt-22"), f"-load-pass-plugin={PLUGIN}", f"-passes={passes}", module, *flags)


def pass_seconds(report: str, name: str) -> float:
    """The User+System column, the last but one, of a pass's row in a timing report."""
    rows = [line for line in report.splitlines() if line.endswith(f" {name}")]
    return float(re.findall(r"([\d.]+) \(", rows[0])[-2])


def own_cost(passes: str, module: Path, repeats: int) -> tuple[float, float]:
    """The last pass's least CPU seconds, and the peak megabytes of the whole process."""
    runs = [opt(passes, module, "-disable-output", "-time-passes") for _ in range(repeats)]
    return min(pass_seconds(one.output, PIPELINES[passes]) for one in runs), runs[0].megabytes


def instructions(passes: str, module: Path) -> int:
    text = opt(f"{passes},{CLEANUP}", module, "-S").output
    return len(re.findall(r"^  [^ \]]", text, re.MULTILINE))


def changes(passes: str, module: Path) -> Counter[str]:
    """The plug-in's remarks by name."""
    remarks = module.with_suffix(".yaml")
    opt(passes, module, "-disable-output", f"-pass-remarks-output={remarks}")
    found = re.findall(r"!Passed\nPass: +whittle-values\nName: +(\w+)", remarks.read_text())
    return Counter(found)


def replicate(module: Path) -> Path:
    """Links copies of a module whose exported names differ."""
    text = module.read_text()
    exported = re.findall(r"^(?:define dso_local [^@]*@|@(?=\w+ = dso_local))(\w+)", text, re.M)
    name = re.compile(rf"@({'|'.join(exported)})(?![\w.])")
    copies = [module.with_suffix(f".{copy}.ll") for copy in range(COPIES)]
    for number, copy in enumerate(copies):
        copy.write_text(name.sub(rf"@\1.copy{number}", text))
    large = module.with_suffix(".large.bc")
    run(tool("llvm-link-22"), *copies, "-o", large)
    return large


def target(what: str, figure: str, is_met: bool) -> bool:
    print(f"  {what}: {figure}{'' if is_met else '  MISSED'}")
    return is_met


def compare_passes(module: Path, repeats: int) -> dict[str, float]:
    """Prints a row for each pipeline, and returns the seconds of those that finished."""
    print(f"  {'passes':30}{'instructions':>13}{'CPU ms':>8}{'peak MB':>9}  changes")
    seconds = {}
    for passes in PIPELINES:
        try:
            seconds[passes], megabytes = own_cost(passes, module, repeats)
            size, found = instructions(passes, module), changes(passes, module)
        except subprocess.CalledProcessError as error:
            if "whittle" in passes:
                raise
            seconds.pop(passes, None)
            print(f"  {passes:30}  fails with status {error.returncode}")
            continue
        listed = ", ".join(f"{count} {name.lower()}" for name, count in sorted(found.items()))
        print(f"  {passes:30}{size:13}{seconds[passes] * 1000:8.0f}{megabytes:9.0f}  {listed}")
    return seconds


def check_in_clang(source: Path, module: Path) -> list[bool]:
    """Builds and runs the program without the plug-in, with it alone, and with it inside -O2."""
    plain, alone, inside = (module.with_suffix(f".{name}") for name in ("plain", "alone", "inside"))
    clang = [tool("clang-22"), "-w", "-lm"]
    whole = run(*clang, "-O2", source, "-o", plain).seconds
    report = run(*clang, "-O2", f"-fpass-plugin={PLUGIN}", "-ftime-report", source, "-o", inside)
    share = pass_seconds(report.output, "WhittleValuesPass") / whole
    opt("whittle-values", module, "-o", module.with_suffix(".bc"))
    run(*clang, module.with_suffix(".bc"), "-o", alone)
    agree = run(plain).output == run(alone).output == run(inside).output
    return [
        target("share of clang -O2, at most 3%", f"{share:.1%} of {whole:.1f} s", share <= 0.03),
        target("prints the same with the plug-in", "yes" if agree else "no", agree),
    ]


def measure(source: Path, folder: Path, repeats: int) -> bool:
    print(source.stem)
    raw, module = folder / f"{source.stem}.raw.bc", folder / f"{source.stem}.ll"
    front_end = [tool("clang-22"), "-w", "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm"]
    run(*front_end, "-c", source, "-o", raw)
    opt("sroa", raw, "-S", "-o", module)

    seconds = compare_passes(module, repeats)
    ours = seconds["whittle-values"]
    after_ipsccp = changes("ipsccp,whittle-values", module).total()
    met = [target("changes after ipsccp", str(after_ipsccp), after_ipsccp > 0)]
    if "attributor" in seconds:
        ratio = ours / seconds["attributor"]
        met += [target("CPU against attributor, at most 0.2", f"{ratio:.3f}", ratio <= 0.2)]
    growth = own_cost("whittle-values", replicate(module), repeats)[0] / ours
    met += [target(f"CPU on {COPIES} copies, at most 15x", f"{growth:.1f}x", growth <= 15)]
    return all(met + check_in_clang(source, module))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[source.stem for source in PROGRAMS])
    parser.add_argument("--repeats", type=int, default=3, help="runs of which the least counts")
    options = parser.parse_args()
    sources = [source for source in PROGRAMS if options.only in (None, source.stem)]
    with tempfile.TemporaryDirectory() as folder:
        met = [measure(source, Path(folder), options.repeats) for source in sources]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
