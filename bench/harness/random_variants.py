"""Specializes generated uber-shaders as prepared shaders, and compares the results."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness import library
from harness.random_shaders import add_differences, compile_shaders
from harness.tools import Problem, invalidity
from shadergen.knobs import KNOB_IDS


def find_variant_problems(
    seeds: Iterable[int], flags: Sequence[str], folder: Path, size: int = 300
) -> dict[int, Problem]:
    """What went wrong, by seed. The files stay in the subfolders `before` and `after`.

    Each module in `before` has its seed's values as defaults, and so specializes itself.
    """
    before, after = folder / "before", folder / "after"
    after.mkdir(parents=True, exist_ok=True)
    problems = {}
    for module, target_env in compile_shaders(seeds, before, size, has_knobs=True).items():
        chooser = random.Random(int(module.stem))
        values = {spec_id: chooser.getrandbits(32) for spec_id in KNOB_IDS}
        binary = module.read_bytes()
        shader = library.PreparedShader(binary, flags)
        (after / module.name).write_bytes(shader.specialize(*library.pack_words(values)))
        module.write_bytes(library.with_defaults(binary, values))
        if text := invalidity(after / module.name, "--target-env", target_env):
            problems[module.name] = Problem(f"invalid output: {text}")
    return add_differences(problems, before, after, "--default-spec-constants")
