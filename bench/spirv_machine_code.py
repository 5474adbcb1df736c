"""What AMD's Vulkan driver (RADV) makes of shaders before and after each optimizer.

It needs no GPU: the driver only compiles. A module counts if all three of its forms compile. The
run fails if a shader has fewer waves after whittle than both before it and after spirv-opt.
"""

import argparse
import csv
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import corpora
from harness.machine_code import Statistics, statistics
from harness.modules import is_runnable
from harness.random_shaders import compile_shaders
from harness.table import print_table
from harness.tools import CORES, WHITTLE, Command, failure, in_parallel, tool

# RDNA 2 and GCN 5, whose registers come in different steps.
_FAMILIES = ["navi21", "vega10"]
_FORMS = ("unoptimized", "spirv-opt", "whittle")
_WAVES = "Subgroups per SIMD"

# "VGPRs" is what the program is allotted, in steps; the other is what it needs before scheduling.
_COLUMNS = {
    "Code size": "Code bytes",
    "VGPRs": "Vector registers",
    "Pre-Sched VGPRs": "Register demand",
    "Microseconds": "Compile time, us",
}


@dataclass(frozen=True)
class Shader:
    """One shader's statistics on one family of GPUs, for each of its forms."""

    group: str
    family: str
    name: str
    forms: dict[str, Statistics]

    def of_each_form(self, column: str) -> list[int]:
        return [self.forms[form][column] for form in _FORMS]

    def against_peer(self, column: str) -> float:
        return self.forms["whittle"][column] / self.forms["spirv-opt"][column]

    @property
    def loses_waves(self) -> bool:
        *others, ours = self.of_each_form(_WAVES)
        return ours < min(others)


def optimized(
    optimizer: Command, modules: list[Path], families: list[str]
) -> dict[str, dict[str, Statistics]]:
    """By family and file name."""
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, module.name) for module in modules]
        for module, output in zip(modules, outputs, strict=True):
            if optimizer and (problem := failure(*optimizer, module, "-o", output)):
                print(f"{module}: {problem}", flush=True)
        return {each: statistics(outputs if optimizer else modules, each) for each in families}


def measure(group: str, modules: list[Path], options: argparse.Namespace) -> list[list[Shader]]:
    """A list for each family."""
    optimizers: list[Command] = [
        [],
        [tool("spirv-opt"), "-O", "--skip-validation"],
        [WHITTLE, "--skip-validation", *shlex.split(options.flags)],
    ]
    families = options.family or _FAMILIES
    measured = in_parallel(
        lambda command: optimized(command, modules, families), optimizers, options.jobs
    )
    lists = []
    for family in families:
        by_form = {form: results[family] for form, results in zip(_FORMS, measured, strict=True)}
        common = [m.name for m in modules if all(m.name in each for each in by_form.values())]
        if not common:
            sys.exit(f"The driver compiled nothing of {group}. Is mesa-vulkan-drivers installed?")
        lists.append(
            [
                Shader(group, family, name, {form: by_form[form][name] for form in _FORMS})
                for name in common
            ]
        )
    return lists


def print_totals(lists: list[list[Shader]]) -> None:
    rows = []
    for shaders in lists:
        totals = {
            form: [sum(shader.forms[form][column] for shader in shaders) for column in _COLUMNS]
            for form in _FORMS
        }
        for form, sums in totals.items():
            pairs = zip(sums, totals["spirv-opt"], strict=True)
            label = [f"{shaders[0].group}, {len(shaders)}", shaders[0].family, form]
            rows.append(label + [f"{own:,} ({own / peer:.3f})" for own, peer in pairs])
    print_table(["Shaders", "Family", "Form", *_COLUMNS.values()], rows)


def print_waves(lists: list[list[Shader]]) -> None:
    rows = [
        [
            f"{shaders[0].group}, {len(shaders)}",
            shaders[0].family,
            sum(shader.against_peer(_WAVES) > 1 for shader in shaders),
            sum(shader.against_peer(_WAVES) < 1 for shader in shaders),
            sum(shader.loses_waves for shader in shaders),
        ]
        for shaders in lists
    ]
    print_table(["Shaders", "Family", "More waves than spirv-opt", "Fewer", "Than both"], rows)


def print_worst(shaders: list[Shader], count: int) -> None:
    """All that lose waves, and the worst few by waves and then by code size."""
    ranked = sorted(
        shaders,
        key=lambda s: (not s.loses_waves, s.against_peer(_WAVES), -s.against_peer("Code size")),
    )
    rows = [
        [f"{shader.group}/{shader.name}", shader.family]
        + [", ".join(map(str, shader.of_each_form(c))) for c in (_WAVES, "VGPRs", "Code size")]
        for rank, shader in enumerate(ranked)
        if rank < count or shader.loses_waves
    ]
    header = [f"Worst: {', '.join(_FORMS)}", "Family", "Waves", "Vector registers", "Code bytes"]
    print_table(header, rows)


def write_each(shaders: list[Shader], path: Path) -> None:
    columns = {_WAVES: "Waves", **_COLUMNS}
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["Group", "Shader", "Family", "Form", *columns.values()])
        table.writerows(
            [shader.group, shader.name, shader.family, form, *(found[c] for c in columns)]
            for shader in shaders
            for form, found in shader.forms.items()
        )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    corpora.add_options(parser)
    parser.add_argument("--folder", type=Path, help="measure its .spv files, and no others")
    parser.add_argument("--random", type=int, default=200, metavar="N", help="random shaders")
    parser.add_argument("--family", action="append", help=f"default: {' and '.join(_FAMILIES)}")
    parser.add_argument("--flags", default="-O", help="for whittle; write --flags=-O")
    parser.add_argument("--worst", type=int, default=10, metavar="N", help="list the N worst")
    parser.add_argument("--csv", type=Path, help="write each shader's figures here")
    parser.add_argument("--jobs", type=int, default=CORES)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        if options.folder:
            groups = {options.folder.name: sorted(options.folder.glob("*.spv"))}
        else:
            groups = corpora.selected(options)
            if options.random:
                groups["random"] = list(compile_shaders(range(options.random), Path(scratch)))
        lists = [
            shaders
            for group, modules in groups.items()
            for shaders in measure(group, list(filter(is_runnable, modules)), options)
        ]
    shaders = [shader for each in lists for shader in each]
    print_totals(lists)
    print_waves(lists)
    print_worst(shaders, options.worst)
    if options.csv:
        write_each(shaders, options.csv)
    if any(shader.loses_waves for shader in shaders):
        sys.exit("Some shaders run fewer waves than both their input and spirv-opt's output.")


if __name__ == "__main__":
    main()
