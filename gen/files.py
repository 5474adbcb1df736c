"""The contents of src/spirv/generated, which is committed so that a build needs no Python."""

from pathlib import Path

from gen.grammar import grammar_files
from gen.rules import rule_matcher

SOURCES = Path(__file__).resolve().parent.parent / "src" / "spirv"
FOLDER = SOURCES / "generated"
_NOTICE = "// Written by `./dev generate`. Change its sources instead; see docs/development.md.\n"


def generated_files(spirv_headers: Path) -> dict[str, str]:
    """The text of each file by its name. `spirv_headers` is where SPIRV-Headers is installed."""
    files = grammar_files(spirv_headers / "include" / "spirv" / "unified1", SOURCES)
    files["rules.inc"] = rule_matcher(
        SOURCES / "simplify" / "rules.txt", SOURCES / "grammar" / "effects.txt"
    )
    return {name: _NOTICE + text for name, text in files.items()}


def write_generated_files(spirv_headers: Path) -> None:
    for name, text in generated_files(spirv_headers).items():
        # An unchanged file keeps its time, so that editing one table rebuilds only its users.
        path = FOLDER / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
