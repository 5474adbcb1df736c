"""Hands modules to the tools that read an optimizer's output, before and after optimization.

Those tools have limits and faults of their own. So a failure counts against the optimizer only if
the module as it came from the front end gets through.
"""

import os
import platform
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from devtool.paths import TOOLS
from harness.checker import compare_past_crashes
from harness.modules import is_runnable, stage_of, vulkan_version_of
from harness.tools import Problem, failure, tool

_LAVAPIPE = TOOLS / "share" / "vulkan" / "icd.d" / f"lvp_icd.{platform.machine()}.json"


@dataclass(frozen=True)
class Trial:
    """Modules for one consumer to take."""

    modules: Sequence[Path]
    # Has, under the same names, the modules whose results they must reproduce.
    originals: Path
    # An empty folder for what the consumer makes of them.
    scratch: Path
    # For `whittle check`.
    check_flags: Sequence[str]


# Returns what went wrong, by the file name of each module that did not get through.
Consumer = Callable[[Trial], dict[str, str]]


def _translate(trial: Trial, *flags: str) -> tuple[dict[Path, Path], dict[str, str]]:
    """Runs SPIRV-Cross. Returns the source made of each module, and the failures."""
    sources, failures = {}, {}
    for module in trial.modules:
        source = trial.scratch / f"{module.stem}.{stage_of(module)}"
        if text := failure(tool("spirv-cross"), *flags, module, "--output", source, timeout=60):
            failures[module.name] = f"SPIRV-Cross: {text}"
        else:
            sources[module] = source
    return sources, failures


def _compile(sources: dict[Path, Path], folder: Path, *flags: str) -> dict[str, str]:
    """Compiles each module's source into the folder, under the module's name. Returns failures.

    glslc is glslang, but pays for its start-up only once for many files.
    """
    failures: dict[str, str] = {}
    for version in {vulkan_version_of(module) for module in sources}:
        batch = {m: source for m, source in sources.items() if vulkan_version_of(m) == version}
        command = [tool("glslc"), "-c", "-O0", "-w", f"--target-env={version}", *flags]
        names = [source.name for source in batch.values()]
        done = subprocess.run(
            command + names,
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        for module, source in batch.items():
            # glslc appends `.spv` to the extensions of the older stages, and replaces the others.
            if (output := Path(f"{source}.spv")).exists():
                output.rename(folder / module.name)
            if (folder / module.name).exists():
                continue
            if done.returncode < 0 and len(batch) > 1:
                # A crash takes the rest of the batch with it.
                failures |= _compile({module: source}, folder, *flags)
            else:
                lines = (line for line in done.stderr.splitlines() if line.startswith(source.name))
                failures[module.name] = f"glslang: {next(lines, f'status {done.returncode}')}"
    return failures


def through_glsl(trial: Trial) -> dict[str, str]:
    """SPIRV-Cross writes GLSL, glslang compiles it, and it must compute the same."""
    sources, failures = _translate(trial, "--vulkan-semantics", "--version", "460", "--no-es")
    failures |= _compile(sources, trial.scratch)
    references = trial.scratch / "references"
    references.mkdir()
    runnable = [m.name for m in sources if m.name not in failures and is_runnable(m)]
    for name in runnable:
        (references / name).symlink_to((trial.originals / name).resolve())
    if runnable:
        results = compare_past_crashes(references, trial.scratch, *trial.check_flags)
        failures |= {name: str(r) for name, r in results.items() if r.verdict != "same"}
    return failures


def through_hlsl(trial: Trial) -> dict[str, str]:
    """SPIRV-Cross writes HLSL, which glslang must compile. It is not run: its bindings differ."""
    sources, failures = _translate(trial, "--hlsl", "--shader-model", "60")
    return failures | _compile(sources, trial.scratch, "-x", "hlsl")


def through_msl(trial: Trial) -> dict[str, str]:
    """SPIRV-Cross must write Metal. Only Apple's systems could compile that."""
    return _translate(trial, "--msl", "--msl-version", "20300")[1]


def into_wgpu(trial: Trial) -> dict[str, str]:
    """wgpu must accept the module."""
    vulkan = {"LD_LIBRARY_PATH": str(TOOLS / "lib"), "VK_DRIVER_FILES": str(_LAVAPIPE)}
    failures: dict[str, str] = {}
    waiting = list(trial.modules)
    while waiting:
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("wgpu_loader.py"), *waiting],
            env=os.environ | vulkan,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if not done.stdout.startswith("ready\n"):
            raise RuntimeError(f"wgpu did not start: {done.stderr}")
        reasons = done.stdout.splitlines()[1:]
        if len(reasons) < len(waiting):
            reasons.append(f"crashed: {' '.join(done.stderr.partition('panicked')[2].split())}")
        failures |= {m.name: text for m, text in zip(waiting, reasons, strict=False) if text}
        waiting = waiting[len(reasons) :]
    return failures


CONSUMERS: dict[str, Consumer] = {
    "glsl": through_glsl,
    "hlsl": through_hlsl,
    "msl": through_msl,
    "wgpu": into_wgpu,
}


def find_consumer_problems(
    consumer: str, before: Path, after: Path, scratch: Path, check_flags: Sequence[str] = ()
) -> dict[str, Problem]:
    """What went wrong with the modules in `after`, by file name. `before` has their inputs."""

    def attempt(modules: list[Path], label: str) -> dict[str, str]:
        folder = scratch / consumer / label
        folder.mkdir(parents=True)
        return CONSUMERS[consumer](Trial(modules, before, folder, check_flags))

    failures = attempt(sorted(after.glob("*.spv")), "after")
    excuses = attempt([before / name for name in failures], "before")
    return {
        name: Problem(excuses[name], is_fault=False) if name in excuses else Problem(text)
        for name, text in failures.items()
    }
