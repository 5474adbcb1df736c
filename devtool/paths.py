"""Where the sources, the build and the installed packages lie."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WHITTLE_BUILD", ROOT / "build")).resolve()
DEPS = Path(os.environ.get("WHITTLE_DEPS", ROOT / ".deps")).resolve()
VENV = DEPS / "python"
PYTHON = VENV / "bin" / "python"
TOOLS = DEPS / "tools"
