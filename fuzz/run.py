"""Fuzzes with libFuzzer under the address and undefined-behaviour sanitizers.

A target starts from seeds made of the project's own tests. What it learns stays in
build/fuzz/corpus, and an input that fails in build/fuzz/findings; give that file to
build/fuzz/bin/fuzz-TARGET to see the failure again.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from devtool import cmake
from devtool.process import DevError, say
from harness.tools import in_parallel
from seeds import TARGETS

_LIMITS = ["-max_len=20000", "-timeout=20", "-rss_limit_mb=2048", "-malloc_limit_mb=1024"]
_QUICK_RUNS = 2000


def fuzz(target: str, build: Path, options: argparse.Namespace) -> bool:
    seeds, corpus, findings = (
        build / "seeds" / target,
        build / "corpus" / target,
        build / "findings",
    )
    if options.quick:
        shutil.rmtree(corpus, ignore_errors=True)
    for folder in (seeds, corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    TARGETS[target](seeds, options.quick)
    # Traced comparisons include addresses, which would make the round differ from run to run.
    quickly = ["-seed=1", "-use_cmp=0", "-reload=0", f"-runs={_QUICK_RUNS}"]
    length = quickly if options.quick else [f"-max_total_time={options.seconds}"]
    command = [str(build / "bin" / f"fuzz-{target}"), *_LIMITS, *length]
    command += [f"-artifact_prefix={findings}/{target}-", str(corpus), str(seeds)]
    log = build / f"{target}.log"
    with log.open("wb") as output:
        passed = subprocess.call(command, stdout=output, stderr=output) == 0
    lines = log.read_text(errors="replace").splitlines()
    say(f"fuzz {target}: " + (lines[-1] if passed else "\n".join(["failed", *lines[-60:]])))
    return passed


def main() -> int:
    parser = argparse.ArgumentParser("./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--seconds", type=int, default=3600, help="for each target")
    parser.add_argument("--quick", action="store_true", help="a short seeded round, as in CI")
    options = parser.parse_args()
    targets = options.targets or list(TARGETS)
    if unknown := set(targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    programs = [f"fuzz-{target}" for target in targets]
    build = cmake.build(*programs, preset="sanitize" if options.quick else "fuzz", unit_tests=True)
    return 0 if all(in_parallel(lambda target: fuzz(target, build, options), targets)) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except DevError as error:
        sys.exit(f"dev: {error}")
