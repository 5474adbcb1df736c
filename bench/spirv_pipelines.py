"""Optimizes whole graphics pipelines, validates and checks each result, and measures it.

The machine code is AMD's, with the fragment stage compiled apart from the others, as shader
objects and pipeline libraries are. A pipeline counts in a table if all its forms are there.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from devtool.paths import BUILD
from harness import corpora
from harness.interfaces import OUTPUT, Interface
from harness.machine_code import pipeline_statistics
from harness.modules import code_size
from harness.pipelines import (
    Form,
    Pipeline,
    compare,
    compile_pipelines,
    keep,
    optimize,
    pipelines_among,
)
from harness.table import print_table
from harness.tools import CORES, Problem, in_parallel

_FORMS = [
    Form(("-O",), is_whole=False),
    Form(("-O",)),
    Form(("-O", "--pack-varyings")),
    Form(("-O",), is_whole=False, specializes=True),
    Form(("-O",), specializes=True),
    Form(("-O", "--pack-varyings"), specializes=True),
]
_MACHINE_CODE = {
    "Code size": "Code bytes",
    "Instructions": "Instructions",
    "VGPRs": "Vector registers",
}

# For the input and each form, the stages of each pipeline.
Versions = dict[str, list[list[Path]]]


def try_forms(
    pipeline: Pipeline, folders: dict[Form, Path], options: argparse.Namespace
) -> tuple[bool, list[Problem]]:
    """Whether it has a valid result in each form, and what went wrong."""
    is_complete = True
    problems: list[Problem] = []
    for form, folder in folders.items():
        problem = optimize(pipeline, form, folder)
        is_complete &= problem is None
        if not problem and form.is_whole and options.rounds:
            problem = compare(pipeline, form, folder, f"--rounds={options.rounds}")
        if not problem:
            continue
        if problem.is_fault:
            keep(pipeline, form, folder, problem, options.keep / f"{pipeline.name}-{folder.name}")
        if problem.is_fault or (options.show_untested and not problems):
            note = "" if problem.is_fault else ", untested"
            print(f"{pipeline.name}, {form.name}{note}: {problem.text}", flush=True)
        problems.append(problem)
    return is_complete, problems


def sizes(stages: list[Path]) -> Counter[str]:
    interfaces = [each for each in map(Interface, stages) if each.stage != "frag"]
    varyings = [variable for each in interfaces for variable in each.variables(OUTPUT)]
    return Counter(
        {
            "Varyings": len(varyings),
            "Components": sum(len(variable.components) for variable in varyings),
            "Locations": sum(len(each.locations(OUTPUT)) for each in interfaces),
            "Instructions": sum(map(code_size, stages)),
        }
    )


def print_totals(title: str, columns: list[str], totals: dict[str, list[int]]) -> None:
    """Each figure is followed by its ratio to that of the first optimized form."""
    baseline = totals[_FORMS[0].name]
    rows = [
        [
            form,
            *(
                f"{own:,} ({own / max(base, 1):.3f})"
                for own, base in zip(sums, baseline, strict=True)
            ),
        ]
        for form, sums in totals.items()
    ]
    print_table([title, *columns], rows)


def print_sizes(group: str, versions: Versions) -> None:
    columns = ["Varyings", "Components", "Locations", "Instructions"]
    sums = {form: sum(map(sizes, each), Counter[str]()) for form, each in versions.items()}
    totals = {form: [each[column] for column in columns] for form, each in sums.items()}
    print_totals(f"{group}, {len(versions['input'])} pipelines", columns, totals)


def print_machine_code(group: str, versions: Versions, family: str) -> None:
    found = {form: pipeline_statistics(each, family) for form, each in versions.items()}
    common = set.intersection(*map(set, found.values()))
    totals = {
        form: [sum(by_name[name][column] for name in common) for column in _MACHINE_CODE]
        for form, by_name in found.items()
    }
    print_totals(f"{group}, {len(common)} on {family}", list(_MACHINE_CODE.values()), totals)


def run_group(group: str, pipelines: list[Pipeline], options: argparse.Namespace) -> int:
    """Returns how many pipelines failed."""
    has_constants = any(pipeline.constants for pipeline in pipelines)
    forms = [form for form in _FORMS if has_constants or not form.specializes]
    with tempfile.TemporaryDirectory() as scratch:
        folders = {form: Path(scratch, str(number)) for number, form in enumerate(forms)}
        results = in_parallel(lambda p: try_forms(p, folders, options), pipelines, options.jobs)
        complete = [
            p for p, (is_complete, _) in zip(pipelines, results, strict=True) if is_complete
        ]
        versions = {"input": [pipeline.stages for pipeline in complete]}
        for form, folder in folders.items():
            versions[form.name] = [pipeline.stages_in(folder) for pipeline in complete]
        print_sizes(group, versions)
        for family in options.family or ["navi21"]:
            print_machine_code(group, versions, family)
    failed = sum(any(problem.is_fault for problem in problems) for _, problems in results)
    untested = sum(bool(problems) for _, problems in results) - failed
    print(f"{group}: {failed} of {len(pipelines) - untested} failed; {untested} more untested")
    return failed


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder",
        type=Path,
        nargs="?",
        help="only its .spv files; those whose names agree up to the first dot are one pipeline",
    )
    corpora.add_shared_option(parser)
    parser.add_argument("--only", choices=["samples", "random"])
    parser.add_argument("--count", type=int, default=300, help="of random pipelines")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=16, help="of the check; 0 leaves it out")
    parser.add_argument("--family", action="append", help="of AMD's GPUs; default: navi21")
    parser.add_argument("--show-untested", action="store_true", help="and why each is")
    parser.add_argument("--jobs", type=int, default=CORES)
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="for failing cases")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    groups = {}
    with tempfile.TemporaryDirectory() as scratch:
        if options.folder:
            groups[options.folder.name] = pipelines_among(sorted(options.folder.glob("*.spv")))
        if not options.folder and options.only != "random":
            groups["samples"] = pipelines_among(corpora.samples(options.shared))
        if not options.folder and options.only != "samples":
            seeds = range(options.first_seed, options.first_seed + options.count)
            groups["random"] = compile_pipelines(seeds, Path(scratch))
        if not any(groups.values()):
            sys.exit("There is no pipeline to optimize.")
        failed = sum(run_group(group, each, options) for group, each in groups.items() if each)
    if failed:
        print(f"They are kept in {options.keep}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
