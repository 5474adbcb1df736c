"""Includes run one way: cli and compat, a front end, core, support."""

import re

import pytest

from devtool.paths import ROOT

SOURCES = ROOT / "src"
INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)

MAY_INCLUDE = {
    "support": set(),
    "core": {"support"},
    "spirv": {"core", "support"},
    "sil": {"core", "support"},
    "llvm": {"core", "support"},
    # The checker is a witness against the optimizer, so it shares none of its code.
    "check": {"support"},
    "api": {"spirv", "core", "support"},
    "compat": {"api", "spirv", "core", "support"},
    "cli": {"api", "spirv", "sil", "core", "support"},
}


def forbidden_includes(layer, text):
    closed = (MAY_INCLUDE.keys() - MAY_INCLUDE[layer] - {layer}) | {".."}
    return [path for path in INCLUDE.findall(text) if path.split("/")[0] in closed]


@pytest.mark.parametrize("layer", sorted(path.name for path in SOURCES.iterdir() if path.is_dir()))
def test_a_layer_includes_only_those_below_it(layer):
    assert layer in MAY_INCLUDE, "give the new folder its place in MAY_INCLUDE"
    files = [path for path in (SOURCES / layer).rglob("*") if path.suffix in (".cpp", ".h")]
    found = {str(path): forbidden_includes(layer, path.read_text()) for path in files}
    assert {path: includes for path, includes in found.items() if includes} == {}


def test_includes_upward_sideways_and_by_relative_path_are_noticed():
    text = '#include "core/a.h"\n#include "sil/b.h"\n# include "cli/c.h"\n#include "../llvm/d.h"\n'
    assert forbidden_includes("spirv", text) == ["sil/b.h", "cli/c.h", "../llvm/d.h"]
