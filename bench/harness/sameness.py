"""Compares what two builds of whittle make of the same modules."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Batch:
    outputs: dict[str, bytes]
    messages: list[bytes]
    status: int

    def ending(self) -> str:
        """The status and the last messages, which tell why an output is missing."""
        return f"status {self.status} after {self.messages[-5:]}"


def run_batch(program: Sequence[str | Path], folder: Path, flags: Sequence[str]) -> Batch:
    with tempfile.TemporaryDirectory() as scratch:
        command = [*program, *flags, "--remarks", folder.resolve(), "-o", "out"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        out = Path(scratch, "out")
        files = (path for path in out.rglob("*") if path.is_file())
        outputs = {str(path.relative_to(out)): path.read_bytes() for path in files}
    return Batch(outputs, done.stderr.splitlines(), done.returncode)


def differences(wanted: Batch, found: Batch) -> list[str]:
    """The outputs that differ and how each run ended, or else the first message that differs."""
    names = sorted(wanted.outputs.keys() | found.outputs.keys())
    if differing := [n for n in names if wanted.outputs.get(n) != found.outputs.get(n)]:
        endings = f"wanted {wanted.ending()}, found {found.ending()}"
        return [
            f"{name} {'differs' if name in found.outputs else 'is missing'}: {endings}"
            for name in differing
        ]
    lines = ([*batch.messages, f"status {batch.status}".encode()] for batch in (wanted, found))
    return [f"{a!r} is {b!r}" for a, b in zip(*lines, strict=False) if a != b][:1]
