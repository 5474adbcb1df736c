"""The noncopyable checker against swiftc's, on one small program a function."""

import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "stages" / "noncopyable.swift"
TEXT = SOURCE.read_text()
DIAGNOSTIC = re.compile(r"^\S*noncopyable\.swift:(\d+):\d+: (error|note): (.*)$", re.MULTILINE)


def line_of(offset):
    return TEXT.count("\n", 0, offset) + 1


CASES = {
    found[1]: range(line_of(found.start()), line_of(found.end()) + 1)
    for found in re.finditer(r"^func ((?:good|bad)\w+).*?^}", TEXT, re.MULTILINE | re.DOTALL)
}


def lines_of(kind, diagnostics, case):
    return {int(line) for line, its, _ in diagnostics if its == kind and int(line) in CASES[case]}


@pytest.fixture(scope="module")
def theirs(tool):
    command = [tool("swiftc"), "-emit-sil", "-parse-as-library", "-diagnostic-style", "llvm"]
    command += ["-module-name", "main", SOURCE]
    return DIAGNOSTIC.findall(
        subprocess.run(command, check=False, capture_output=True, text=True).stderr
    )


@pytest.fixture(scope="module")
def ours(theirs, sil, tmp_path_factory):
    raw = tmp_path_factory.mktemp("noncopyable") / "raw.sil"
    emitted = sil("emit", "--raw", "--swiftc-flag=-parse-as-library", SOURCE, "-o", raw)
    assert emitted.returncode == 0, emitted.stderr
    result = sil("opt", "--check-noncopyable", raw)
    assert (result.returncode, result.stdout) == (1, "")
    return DIAGNOSTIC.findall(result.stderr)


@pytest.mark.parametrize("case", CASES)
def test_verdict_and_lines_equal_those_of_swiftc(case, theirs, ours):
    errors = lines_of("error", ours, case)
    assert errors == lines_of("error", theirs, case)
    assert bool(errors) == case.startswith("bad")
    if notes := lines_of("note", theirs, case):
        assert lines_of("note", ours, case) == notes


@pytest.mark.parametrize(("access", "status"), [("internal", 0), ("public", 1)])
def test_consuming_getter_is_judged_as_in_a_whole_module(access, status, sil, tool, tmp_path):
    source = tmp_path / "a.swift"
    source.write_text(
        f"{access} struct Token: ~Copyable {{}}\n{access} struct Holder: ~Copyable {{\n"
        f"  var held: Token\n  {access} var token: Token {{ consuming get {{ held }} }}\n}}\n"
    )
    command = [tool("swiftc"), "-emit-sil", "-wmo", "-module-name", "main", source]
    assert subprocess.run(command, check=False, capture_output=True).returncode == status
    raw = sil("emit", "--raw", source).stdout
    assert sil("opt", "--check-noncopyable", "-", input=raw).returncode == status


def test_nothing_else_is_reported(ours):
    assert ours
    assert all(any(int(line) in lines for lines in CASES.values()) for line, _, _ in ours)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("badTwice", "'token' is consumed more than once"),
        ("badWholeAfterField", "'pair' is used after it is consumed"),
        ("badBorrowed", "'token' is borrowed and cannot be consumed"),
        ("badInout", "'token' is not reinitialized after it is consumed"),
        ("badEscapingBox", "'token' cannot be consumed, since an escaping closure holds it"),
    ],
)
def test_message_names_the_variable_and_the_fault(case, message, ours):
    assert message in [text for line, _, text in ours if int(line) in CASES[case]]
