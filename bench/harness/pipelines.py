"""Finds or generates graphics pipelines, optimizes them and compares the results."""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.checker import compare_pipelines
from harness.interfaces import what_the_application_would_notice
from harness.modules import stage_of
from harness.tools import WHITTLE, Problem, failure, invalidity, tool
from pipelinegen import generate

_STAGE_ORDER = ["vert", "tesc", "tese", "geom", "task", "mesh", "frag"]


@dataclass(frozen=True)
class Pipeline:
    name: str
    # In the order in which they run.
    stages: list[Path]
    # Values to specialize with, by id.
    constants: dict[int, str] = field(default_factory=dict)
    # For the validator.
    target_env: str = "vulkan1.3"

    def stages_in(self, folder: Path) -> list[Path]:
        return [folder / stage.name for stage in self.stages]


@dataclass(frozen=True)
class Form:
    """One way to optimize a pipeline."""

    flags: tuple[str, ...]
    is_whole: bool = True
    specializes: bool = False

    @property
    def name(self) -> str:
        words = [*self.flags, *["--specialize"] * self.specializes]
        return " ".join(["pipeline", *words] if self.is_whole else [*words, "on each stage"])


def compile_pipelines(seeds: Iterable[int], folder: Path) -> list[Pipeline]:
    """Writes SEED.vert and SEED.vert.spv, and so on for each stage."""
    folder.mkdir(parents=True, exist_ok=True)
    pipelines = []
    for seed in seeds:
        generated = generate(seed)
        names = [f"{seed}.{stage}" for stage in generated.sources]
        for name, source in zip(names, generated.sources.values(), strict=True):
            (folder / name).write_text(source)
        stages = [folder / f"{name}.spv" for name in names]
        pipelines.append(Pipeline(str(seed), stages, generated.constants, generated.target_env))
    # Most of glslc's time is start-up. It would give a task and a mesh shader's module one name.
    batches = defaultdict(list)
    for pipeline in pipelines:
        for stage in pipeline.stages:
            is_alone = stage.stem.endswith(("task", "mesh"))
            batches[pipeline.target_env, ("-o", stage.name) * is_alone].append(stage.stem)
    for (target_env, output), sources in batches.items():
        command = [tool("glslc"), "-c", "-O0", "-w", f"--target-env={target_env}", *output]
        subprocess.run(command + sources, cwd=folder, check=True)
    return pipelines


def pipelines_among(modules: Iterable[Path]) -> list[Pipeline]:
    """The sets of graphics stages whose file names agree up to the first dot."""
    by_stem: dict[str, dict[str, Path]] = defaultdict(dict)
    for module in modules:
        by_stem[module.name.partition(".")[0]][stage_of(module)] = module
    return [
        Pipeline(stem, stages)
        for stem, found in by_stem.items()
        if len(stages := [found[stage] for stage in _STAGE_ORDER if stage in found]) > 1
        and ("vert" in found or "mesh" in found)
    ]


def _assignments(pipeline: Pipeline, form: Form) -> list[str]:
    return [f"{id}={value}" for id, value in pipeline.constants.items() if form.specializes]


def optimize(pipeline: Pipeline, form: Form, folder: Path) -> Problem | None:
    """Writes each stage into the folder under its own name, and validates it."""
    folder.mkdir(parents=True, exist_ok=True)
    flags = [*form.flags, "--scalar-block-layout"]
    flags += [f"--specialize={each}" for each in _assignments(pipeline, form)]
    outputs = pipeline.stages_in(folder)
    commands: list[Sequence[str | Path]] = (
        [["pipeline", *flags, *pipeline.stages, "-o", f"{folder}/"]]
        if form.is_whole
        else [[*flags, stage, "-o", folder / stage.name] for stage in pipeline.stages]
    )
    for command in commands:
        if text := failure(WHITTLE, *command, timeout=120):
            # A pipeline that cannot be compared with itself may well be refused.
            can_run = compare_pipelines(pipeline.stages, pipeline.stages, "--rounds=1")
            is_fault = "do not match" not in can_run.detail and _is_valid(pipeline)
            return Problem(f"no output: {text}", is_fault)
    for stage, output in zip(pipeline.stages, outputs, strict=True):
        if text := invalidity(output, "--target-env", pipeline.target_env):
            return Problem(f"{output.name} is invalid: {text}", _is_valid(pipeline))
        if text := what_the_application_would_notice(stage, output):
            return Problem(f"{output.name} {text}")
    return None


def _is_valid(pipeline: Pipeline) -> bool:
    return not any(invalidity(s, "--target-env", pipeline.target_env) for s in pipeline.stages)


def compare(pipeline: Pipeline, form: Form, folder: Path, *flags: str) -> Problem | None:
    """Runs the pipeline beside what `optimize` wrote into the folder."""
    flags += tuple(f"--spec={each}" for each in _assignments(pipeline, form))
    result = compare_pipelines(pipeline.stages, pipeline.stages_in(folder), *flags)
    if result.verdict == "same" and "no pixel" not in result.detail:
        return None
    output_failed = result.verdict == "not run" and str(folder) in result.detail
    return Problem(str(result), result.verdict == "different" or output_failed)


def keep(pipeline: Pipeline, form: Form, outputs: Path, problem: Problem, folder: Path) -> None:
    """Copies the stages and any sources into the folder, and the results into `out` below it."""
    (folder / "out").mkdir(parents=True, exist_ok=True)
    command = " ".join([form.name, *_assignments(pipeline, form)])
    (folder / "README").write_text(f"{command}: {problem.text}\n")
    sources = [stage.with_suffix("") for stage in pipeline.stages]
    for file in filter(Path.exists, pipeline.stages + sources):
        shutil.copy(file, folder)
    for file in filter(Path.exists, pipeline.stages_in(outputs)):
        shutil.copy(file, folder / "out")
