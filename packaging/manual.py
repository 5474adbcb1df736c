"""Fills the manual page in with what the program says: manual.py WHITTLE TEMPLATE OUTPUT."""

import subprocess
import sys
from pathlib import Path


def _escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def main() -> None:
    program, template, output = sys.argv[1:]
    version = subprocess.check_output([program, "--version"], text=True).strip()
    entries = []
    for line in subprocess.check_output([program, "--list-flags"], text=True).splitlines():
        flag, _, summary = line.partition("  ")
        entries.append(f".TP\n\\fB{_escaped(flag)}\\fR\n{_escaped(summary.strip())}.")
    page = Path(template).read_text()
    page = page.replace("@VERSION@", version).replace("@FLAGS@", "\n".join(entries))
    Path(output).write_text(page)


if __name__ == "__main__":
    main()
