"""Includes run one way: cli and compat, api, a front end, core, platform, support."""

import re

import pytest

from devtool.paths import ROOT

SOURCES = ROOT / "src"
INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)

MAY_INCLUDE = {
    "support": set(),
    "platform": {"support"},
    "core": {"support"},
    "spirv": {"core", "support"},
    "sil": {"core", "platform", "support"},
    "llvm": {"core", "support"},
    # The checker is a witness against the optimizer, so it shares none of its code.
    "check": {"platform", "support"},
    "api": {"spirv", "core", "platform", "support"},
    "training": {"spirv", "platform"},
    "compat": {"api", "support"},
    "cli": {"api", "platform", "support"},
}

# The headers of api pass on these, which describe a request and do not show a module's insides.
VOCABULARY = {"spirv/link/link.h", "spirv/optimizer.h", "spirv/stopwatch.h", "spirv/target_env.h"}
VOCABULARY |= {"spirv/binary/header.h", "spirv/validate/validate.h"}
# They also declare the optimizer's own entry points, which only api may call.
ENTRY_POINT = re.compile(r"\bspirv::(?:Module|link|optimize)\b|\busing namespace [\w:]*spirv\b")


def sources(layer):
    return [path for path in (SOURCES / layer).rglob("*") if path.suffix in (".cpp", ".h")]


def forbidden_includes(layer, text):
    closed = (MAY_INCLUDE.keys() - MAY_INCLUDE[layer] - {layer}) | {".."}
    return [path for path in INCLUDE.findall(text) if path.split("/")[0] in closed]


@pytest.mark.parametrize("layer", sorted(path.name for path in SOURCES.iterdir() if path.is_dir()))
def test_a_layer_includes_only_those_below_it(layer):
    assert layer in MAY_INCLUDE, "give the new folder its place in MAY_INCLUDE"
    found = {str(path): forbidden_includes(layer, path.read_text()) for path in sources(layer)}
    assert {path: includes for path, includes in found.items() if includes} == {}


@pytest.mark.parametrize("layer", ["cli", "compat"])
def test_the_optimizer_is_reached_only_through_api(layer):
    found = {str(path): ENTRY_POINT.findall(path.read_text()) for path in sources(layer)}
    assert {path: names for path, names in found.items() if names} == {}


def test_the_headers_of_api_pass_on_no_reader_writer_or_ir():
    headers = [path.read_text() for path in sources("api") if path.suffix == ".h"]
    included = {path for text in headers for path in INCLUDE.findall(text)}
    assert {path for path in included if path.startswith(("spirv/", "core/"))} == VOCABULARY


def test_a_call_that_goes_round_api_is_noticed():
    text = "spirv::optimize(binary, recipe); spirv::Remark remark; using namespace whittle::spirv;"
    assert ENTRY_POINT.findall(text) == ["spirv::optimize", "using namespace whittle::spirv"]


def test_includes_upward_sideways_and_by_relative_path_are_noticed():
    text = '#include "core/a.h"\n#include "sil/b.h"\n# include "cli/c.h"\n#include "../llvm/d.h"\n'
    assert forbidden_includes("spirv", text) == ["sil/b.h", "cli/c.h", "../llvm/d.h"]
