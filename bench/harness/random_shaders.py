"""Compiles generated shaders, optimizes them and compares the results."""

import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.checker import compare_past_crashes
from harness.tools import Problem, failure, invalidity, tool
from shadergen import generate

# Generated shaders compute exactly.
EXACTLY = ("--tolerance=0", "--rounds=16", "--timeout=10")


def compile_shaders(
    seeds: Iterable[int], folder: Path, size: int = 300, has_knobs: bool = False
) -> dict[Path, str]:
    """Writes SEED.comp or SEED.frag, and SEED.spv. Returns each module with its environment."""
    folder.mkdir(parents=True, exist_ok=True)
    environments = {}
    batches = defaultdict(list)
    for seed in seeds:
        shader = generate(seed, size, has_knobs)
        source = folder / f"{seed}.{shader.profile.stage}"
        source.write_text(shader.source)
        environments[source.with_suffix(".spv")] = shader.target_env
        batches[shader.target_env, shader.debug_flags].append(source)
    for (target_env, debug_flags), sources in batches.items():
        # Most of glslang's time is start-up, which glslc pays once for many files. It has no -gV.
        if "-gV" in debug_flags:
            for source in sources:
                command = [tool("glslang"), "--quiet", "-gV", "--target-env", target_env]
                output = source.with_suffix(".spv").name
                subprocess.run([*command, source.name, "-o", output], cwd=folder, check=True)
            continue
        command = [tool("glslc"), "-c", "-O0", "-w", f"--target-env={target_env}", *debug_flags]
        subprocess.run(command + [source.name for source in sources], cwd=folder, check=True)
        for source in sources:
            Path(f"{source}.spv").rename(source.with_suffix(".spv"))
    return environments


def optimize(
    modules: dict[Path, str], optimizer: Sequence[str | Path], folder: Path
) -> dict[str, Problem]:
    """Optimizes each module for its environment. Says, by file name, which gave no valid result."""
    folder.mkdir(parents=True, exist_ok=True)
    problems = {}
    for module, target_env in modules.items():
        output = folder / module.name
        command = [*optimizer, f"--target-env={target_env}", module, "-o", output]
        if text := failure(*command, timeout=120) or invalidity(output, "--target-env", target_env):
            input_text = invalidity(module, "--target-env", target_env)
            stage = "invalid output" if output.exists() else "no output"
            problems[module.name] = (
                Problem(f"the input is invalid: {input_text}", is_fault=False)
                if input_text
                else Problem(f"{stage}: {text}")
            )
    return problems


def find_problems(
    seeds: Iterable[int], optimizer: Sequence[str | Path], folder: Path, size: int = 300
) -> dict[int, Problem]:
    """What went wrong, by seed. The files stay in the subfolders `before` and `after`."""
    before, after = folder / "before", folder / "after"
    problems = optimize(compile_shaders(seeds, before, size), optimizer, after)
    return add_differences(problems, before, after)


def add_differences(
    problems: dict[str, Problem], before: Path, after: Path, *flags: str
) -> dict[int, Problem]:
    """The problems so far, which are by file name, and those that running shows, all by seed."""
    for name, result in compare_past_crashes(before, after, *EXACTLY, *flags).items():
        # Lavapipe crashes or hangs on a few shaders as they come from glslang.
        input_failed = f"{before / name} (seed" in result.detail
        if result.verdict != "same" or "stopped" in result.detail:
            problems.setdefault(name, Problem(str(result), not input_failed))
    return {int(Path(name).stem): problem for name, problem in problems.items()}
