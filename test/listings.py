"""What a command has left in a folder."""

from pathlib import Path


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_file())
