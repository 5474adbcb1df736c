"""The SIL front end beside the Swift toolchain: copies left, and speed."""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

from harness import swift

PARTS = ["copies", "speed"]
FUNCTION = re.compile(r"^sil (?!\w*_external)[^\n]*\{\n.*?^\}", re.MULTILINE | re.DOTALL)
VALUE_COPY = re.compile(r"= (?:copy_value|load \[copy\]) ")
MEMORY_COPY = re.compile(r"^  copy_addr (?!\[take\])", re.MULTILINE)


def count_copies(sil: Path) -> Counter[str]:
    code = "\n".join(FUNCTION.findall(sil.read_text()))
    return Counter(values=len(VALUE_COPY.findall(code)), memory=len(MEMORY_COPY.findall(code)))


def report_copies(files: list[Path]) -> None:
    totals: dict[str, Counter[str]] = {name: Counter() for name in ("input", "peer", "whittle")}
    print(f"{'copy_value and load [copy]':28}{'input':>8}{'sil-opt':>9}{'whittle':>9}")
    for sil in files:
        theirs, ours = sil.with_suffix(".peer"), sil.with_suffix(".whittle")
        swift.run(*swift.sil_opt(sil, "-semantic-arc-opts", "-copy-propagation", "-o", theirs))
        swift.run(swift.WHITTLE, "opt", "-O", sil, "-o", ours)
        counts = [count_copies(path) for path in (sil, theirs, ours)]
        for total, count in zip(totals.values(), counts, strict=True):
            total.update(count)
        print(f"{sil.stem:28}{counts[0]['values']:8}{counts[1]['values']:9}{counts[2]['values']:9}")
    for label, kind in (("all programs", "values"), ("copy_addr, besides", "memory")):
        before, peer, whittle = (total[kind] for total in totals.values())
        print(f"{label:28}{before:8}{peer:9}{whittle:9}   {whittle / peer:.2f} of sil-opt's")


def report_speed(files: list[Path]) -> None:
    theirs = sum(swift.cpu_seconds(*swift.sil_opt(sil, "-o", "/dev/null")) for sil in files)
    ours = sum(swift.cpu_seconds(swift.WHITTLE, "opt", sil, "-o", "/dev/null") for sil in files)
    print(f"parse, verify and print: sil-opt {theirs:.2f} s, whittle {ours:.3f} s of CPU,", end=" ")
    print(f"{theirs / ours:.0f}x")


def report_outside(sil: Path, folder: Path) -> None:
    process = swift.run(swift.WHITTLE, "verify", "--stats", sil, check=False)
    optimized = folder / "outside.sil"
    swift.run(swift.WHITTLE, "opt", "-O", sil, "-o", optimized)
    print(f"{sil.name}: {', '.join(process.stdout.splitlines())}")
    print(f"  alarms: {process.stderr.count(': error: ')}", end=", ")
    print(f"copies: {count_copies(sil)['values']} -> {count_copies(optimized)['values']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    swift.add_options(parser)
    parser.add_argument("--only", choices=[*PARTS, "outside"], action="append")
    parser.add_argument(
        "--outside", type=Path, nargs="+", default=[], help="SIL files of other people's code"
    )
    options = parser.parse_args()
    swift.require_swift()
    parts = options.only or PARTS
    sources = swift.PROGRAMS[:: options.every]

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        needs_sil = "copies" in parts or "speed" in parts
        files = [swift.emit(source, folder) for source in sources] if needs_sil else []
        if "copies" in parts:
            report_copies(files)
        if "speed" in parts:
            report_speed(files)
        for sil in options.outside:
            report_outside(sil, folder)


if __name__ == "__main__":
    main()
