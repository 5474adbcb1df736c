"""The library and the program need no more than C++20, and keep off what differs among systems."""

import re

import pytest

from devtool.paths import DEPS, ROOT
from gen.files import FOLDER, generated_files

LAYERS = ["support", "core", "spirv", "api", "cli"]
INEXACT = "a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|cbrt|hypot|fma"
# Each pattern, a line that it must find, and the files that may have it.
RULES = {
    "a header beyond the standard's": (
        r"#include <(?!whittle/)[^>]*[./]",
        "#include <unistd.h>",
        [
            "support/arena.h",
            "support/float_environment.h",
            "support/khronos_setters.h",
            "core/wide_integers.cpp",
            "cli/khronos/main.cpp",
        ],
    ),
    "one compiler's extension": (
        r"__builtin|__attribute__|__declspec|__int128|\bgnu::",
        "[[gnu::cold]]",
        ["support/compiler.h"],
    ),
    "a function that C libraries round differently": (rf"std::({INEXACT})\b", "std::atan2(", []),
    "an order that comes from a hash": (
        r"std::unordered_",
        "std::unordered_map<",
        ["api/observer.h", "api/observer.cpp"],
    ),
    # In these files, elements that compare equal are alike in every way.
    "a sort that may order ties as it likes": (
        r"(std|ranges)::(sort|partial_sort|nth_element|partition|priority_queue)\b",
        "std::ranges::sort(",
        [
            *("cli/clashes.cpp", "cli/job_source.cpp", "core/value_sets.cpp"),
            *("spirv/binary/decoration_groups.cpp", "spirv/interface/entry_points.cpp"),
            *("spirv/link/share_globals.cpp", "spirv/transforms/merge_phis.cpp"),
            *(
                f"spirv/validate/{name}.cpp"
                for name in ("annotations", "block_layout", "modes", "types")
            ),
        ],
    ),
    "an order that comes from addresses": (r"std::(map|set)<[^,>]*\*", "std::set<Inst*>", []),
    "an integer whose width differs": (r"^(?!\s*//)[^\"]*\blong\b", "  long count;", []),
    "a path in the system's code page": (r"<filesystem>|<fstream>|\bfopen\b", "fopen(", []),
}


@pytest.mark.parametrize("rule", RULES)
def test_the_portable_layers_are_free_of(rule):
    pattern, example, allowed = RULES[rule]
    assert re.search(pattern, example)
    found = [
        str(path.relative_to(ROOT / "src"))
        for layer in LAYERS
        for path in (ROOT / "src" / layer).rglob("*")
        if path.suffix in (".h", ".cpp")
        and any(re.search(pattern, line.partition("//")[0]) for line in path.open())
    ]
    assert sorted(found) == sorted(allowed)


def test_the_generated_files_are_fresh():
    wanted = generated_files(DEPS / "spirv-headers")
    found = {path.name: path.read_text() for path in FOLDER.iterdir()}
    stale = [name for name in wanted.keys() | found.keys() if wanted.get(name) != found.get(name)]
    assert stale == [], "run ./dev generate"


def test_no_string_is_too_long_for_msvc():
    assert (ROOT / "src/cli/report.html").stat().st_size < 16380
    for path in FOLDER.iterdir():
        for pieces in re.findall(r"char \w+\[\] =\n(.*?);\n", path.read_text(), re.DOTALL):
            assert len(re.sub(r'^ *"|0"$\n?', "", pieces, flags=re.MULTILINE)) < 65535
