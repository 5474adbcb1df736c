"""The inputs that each fuzz target starts from. They are made of the project's own tests."""

import json
import re
import runpy
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from devtool.paths import ROOT
from harness.random_shaders import compile_shaders
from harness.tools import tool

_TESTS = ROOT / "test"
_VARIANTS = [{"COUNT": 2, "1": 0.25}, {"name": "low", "constants": {"SHADED": False, "0": "0x4"}}]


def _spirv_cases() -> Iterator[Any]:
    read_cases = runpy.run_path(str(_TESTS / "spirv" / "spirv_cases.py"))["read_cases"]
    for path in sorted([*_TESTS.glob("spirv/**/*.cases"), *_TESTS.glob("spirv/hazards/*.spvasm")]):
        yield from read_cases(path)


def _spirv(folder: Path, quick: bool) -> None:
    compile_shaders(range(10 if quick else 60), folder, size=40)
    compile_shaders(range(100, 108 if quick else 160), folder, size=40, has_knobs=True)
    for source in [*folder.glob("*.comp"), *folder.glob("*.frag")]:
        source.unlink()
    for number, case in enumerate(_spirv_cases()):
        # Compiling GLSL takes far longer than assembling. HLSL needs its own tests' prelude.
        if case.name.endswith(".spvasm") or not (quick or case.name.endswith(".hlsl")):
            with tempfile.TemporaryDirectory() as scratch:
                shutil.copy(case.compile(tool, Path(scratch)), folder / f"case-{number}.spv")


def _sil(folder: Path, _quick: bool) -> None:
    for source in _TESTS.rglob("*.sil"):
        shutil.copy(source, folder / f"{source.parent.name}-{source.name}")


def _flags(folder: Path, _quick: bool) -> None:
    tables = [ROOT / "src" / name for name in ("spirv/passes.cpp", "api/request.cpp")]
    texts = {flag for table in tables for flag in re.findall(r'\{"(-[\w-]+)"', table.read_text())}
    texts |= {case.field("FLAGS", "-O") for case in _spirv_cases()}
    texts |= {'# A comment\r\n-O "--disable=fold,unroll"\r\n-j 2', json.dumps(_VARIANTS)}
    for number, text in enumerate(sorted(texts)):
        (folder / f"{number}.txt").write_text(f"{text}\n")


# Each fills a folder, sparingly for a quick round.
TARGETS: dict[str, Callable[[Path, bool], None]] = {"spirv": _spirv, "sil": _sil, "flags": _flags}
