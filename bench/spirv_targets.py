"""Checks that the Windows, Arm and WebAssembly builds give the bytes and remarks of this one."""

import argparse
import sys
from pathlib import Path

from devtool import cmake
from devtool.install import install
from devtool.targets import TARGETS, running_emulator
from harness import corpora
from harness.pass_lists import PASS_LISTS
from harness.sameness import differences, run_batch
from harness.table import print_table
from harness.tools import WHITTLE
from spirv_flags import pass_flags

_RUNNABLE = [name for name, target in TARGETS.items() if target.emulator]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("--target", choices=_RUNNABLE, action="append", help="only this target")
    parser.add_argument("--folder", type=Path, action="append", help="in place of the corpora")
    parser.add_argument("--each-flag", action="store_true", help="also each pass flag alone")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    folders = options.folder or [each[0].parent for each in corpora.selected(options).values()]
    lists = {"-O": ["-O"], "-Os": ["-Os"]} | PASS_LISTS
    if options.each_flag:
        lists |= {flag: ["--ssa-rewrite", flag] for flag in pass_flags() if flag not in lists}
    rows = []
    for target in (TARGETS[name] for name in options.target or _RUNNABLE):
        install(target.name, *target.test_groups)
        cmake.build("whittle", preset=target.name)
        with running_emulator(target):
            for folder in folders:
                written = differing = 0
                for title, passes in lists.items():
                    flags = [*passes, "--scalar-block-layout"]
                    wanted = run_batch([WHITTLE], folder, flags)
                    found = differences(wanted, run_batch(target.command(), folder, flags))
                    if found:
                        print(f"{target.name}, {title}: {', '.join(found[:5])}", flush=True)
                    written += len(wanted.outputs)
                    differing += len(found)
                rows.append((target.name, folder.name, len(lists), written, differing))
    print_table(["Target", "Modules", "Lists of flags", "Results", "Differences"], rows)
    if any(differing or not written for *_, written, differing in rows):
        sys.exit(1)


if __name__ == "__main__":
    main()
