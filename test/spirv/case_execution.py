"""Runs a case before and after optimization, since the right shape can hold the wrong value."""

import shlex
import shutil
import tempfile
from pathlib import Path

from harness.checker import compare_folders

# The arrays of the prelude have eight elements, and its uniforms serve as indices and counts.
_DEFAULTS = {"--max-parameter": "7", "--rounds": "64", "--tolerance": "0", "--timeout": "10"}
_ADVICE = "\nMake the case run to its end and write a result, or add `NOT RUN: reason`."


def differences(case, module, outputs):
    """A line for each output that is not shown to compute what the module does."""
    if case.field("NOT RUN", None):
        return []
    flags = shlex.split(case.field("CHECK", ""))
    given = {flag.partition("=")[0] for flag in flags}
    flags += [f"{name}={value}" for name, value in _DEFAULTS.items() if name not in given]
    with tempfile.TemporaryDirectory(dir=module.parent) as scratch:
        before, after = Path(scratch, "before"), Path(scratch, "after")
        before.mkdir()
        after.mkdir()
        for output in outputs:
            shutil.copy(module, before / output.name)
            shutil.copy(output, after)
        results = compare_folders(before, after, *flags)
    return [
        f"{name}: {result}" + ("" if result.verdict == "different" else _ADVICE)
        for name, result in results.items()
        if result.verdict != "same" or "stopped" in result.detail or "no written" in result.detail
    ]
