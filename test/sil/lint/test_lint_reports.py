"""The forms of a report, baselines, silencing, and what goes wrong."""

import json
import os
import shutil

import pytest

LOOP = """public func {name}(_ n: Int) -> String {{
  var text = ""
  for _ in {bounds} {{
    {above}
    text = text + "abcdefgh"{comment}
  }}
  return text
}}
"""


def loop(name="join", bounds="0..<n", above="", comment=""):
    return LOOP.format(name=name, bounds=bounds, above=above, comment=comment)


@pytest.fixture
def lint(sil, write, tmp_path):
    """lint(text, flags…) checks the text as a.swift, from its own folder."""

    def run(text, *flags, name="a.swift", **options):
        write(name, "").write_bytes(text.encode())
        return sil("lint", *flags, "--", name, cwd=tmp_path, **options)

    return run


def lines_of(result):
    return [finding["line"] for finding in json.loads(result.stdout)["findings"]]


def test_text_is_in_the_compilers_format_whatever_the_line_ends(lint):
    result = lint("\ufeff" + loop().replace("\n", "\r\n").replace("    text", "\ttext"))
    assert result.returncode == 1
    assert result.stdout == (
        "a.swift:5:14: warning: a String is copied on each trip, because '+' builds a new one "
        "while 'text' still owns its buffer [buffer-copy-in-loop]\n"
        '    5 | \ttext = text + "abcdefgh"\n'
        "      | \t            ^\n"
        "a.swift:2:7: note: the second owner, 'text', is declared here\n"
        '    2 |   var text = ""\n'
        "      |       ^\n"
        "a.swift:5:14: note: to fix it, mutate it in place: `text += …`\n"
    )
    assert result.stderr.startswith("1 finding in 1 loop of ")


def test_sarif_has_an_encoded_uri_and_columns_in_characters(lint):
    text = loop().replace("    text = text", "    /* é */ text = text")
    (run,) = json.loads(lint(text, "--sarif", name='ü "b".swift').stdout)["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "%C3%BC%20%22b%22.swift"},
        "region": {"startLine": 5, "startColumn": 25},
    }
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 2


@pytest.mark.parametrize("name", ["-a.swift", ".//a.swift"])
def test_a_source_may_have_a_name_that_swiftc_would_misread_or_respell(lint, name):
    assert lines_of(lint(loop(), "--json", name=name)) == [5]


def test_code_that_swiftc_removes_gets_a_note_whose_flag_keeps_it(lint):
    unused = loop().replace("public ", "")
    assert "--swiftc-flag=-enable-testing" in lint(unused).stderr
    assert lines_of(lint(unused, "--json", "--swiftc-flag=-enable-testing")) == [5]


def test_a_folder_among_files_is_refused(sil, write, tmp_path):
    result = sil("lint", write("a.swift", loop()), tmp_path)
    assert result.returncode == 1 and f"{tmp_path} is a folder" in result.stderr


def test_a_comment_silences_its_own_line_or_the_next(lint):
    loops = [
        loop("a", comment="  // whittle-lint: ignore"),
        loop("b", "1..<n", above="//whittle-lint:ignore buffer-copy-in-loop, as n is small"),
        loop("c", "2..<n", comment="  // whittle-lint: ignore retain-in-loop"),
        loop("d", "3..<n", above='print("// whittle-lint: ignore")'),
        loop("e", "4..<n", comment="  // whittle-lint: ignore buffer-copy-in-lop"),
        loop("f", "5..<n", above="/* a */ print(n) // whittle-lint: ignore"),
        loop("g", "6..<n", comment='; print(#"\\"#) // whittle-lint: ignore'),
    ]
    result = lint("".join(loops), "--json")
    assert lines_of(result) == [21, 29, 37, 45]
    assert json.loads(result.stdout)["summary"]["silenced"] == 3


def test_a_baseline_survives_moved_lines_and_fails_on_a_new_finding(lint, tmp_path):
    assert lint(loop(), "--write-baseline", "known.json").returncode == 0
    moved = "\n\n" + loop(comment=" // still slow").replace("    ", "\t")
    result = lint(moved, "--baseline", "known.json")
    assert (result.returncode, result.stdout) == (0, "")
    assert "1 more in the baseline" in result.stderr

    # The new line reads the same as the known one, and comes first.
    result = lint(loop("other", "1..<n") + moved, "--baseline", "known.json", "--json")
    assert (result.returncode, lines_of(result)) == (1, [5])


def test_a_baseline_of_version_1_is_read(lint, tmp_path):
    stored = {"version": 1, "findings": [{"fingerprint": "ebf13efd788ea066-5f8b3a81b7112ac9"}]}
    (tmp_path / "known.json").write_text("\ufeff" + json.dumps(stored))
    assert lint(loop(), "--baseline", "known.json").returncode == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"findings": [}', "known.json: this is no baseline as --write-baseline makes one: "),
        ('{"version": 2, "findings": []}', "known.json: this baseline has version 2"),
    ],
)
def test_a_bad_baseline_is_refused(lint, tmp_path, content, message):
    (tmp_path / "known.json").write_text(content)
    result = lint(loop(), "--baseline", "known.json")
    assert result.returncode == 1 and message in result.stderr


def test_a_report_does_not_replace_the_baseline(lint, tmp_path):
    (tmp_path / "known.json").write_text('{"version": 1, "findings": []}')
    result = lint(loop(), "--baseline", "known.json", "-o", "./known.json")
    assert result.returncode == 1 and "is the baseline" in result.stderr


def test_a_source_with_errors_leaves_the_output_as_it_was(lint, tmp_path):
    (tmp_path / "report.txt").write_text("old")
    result = lint("let x: Int = \n", "-o", "report.txt")
    assert result.returncode == 1 and "a.swift:1:" in result.stderr
    assert (tmp_path / "report.txt").read_text() == "old"


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--rules", "slow"], 2, "buffer-copy-in-loop"),
        (["--json", "--sarif"], 2, "excludes"),
        (["--target", "A"], 1, "for a package's folder"),
        (["-o", "a.swift"], 1, "is a Swift file"),
    ],
)
def test_options_that_do_not_fit_are_refused(lint, flags, status, message):
    result = lint(loop(), *flags)
    assert result.returncode == status and message in result.stderr


@pytest.mark.parametrize("damage", ["%9999 = future_instruction %0", "%9999 = load ("])
def test_a_function_that_is_not_understood_is_counted_and_skipped(lint, tmp_path, damage):
    """A stand-in for swiftc puts a line that Whittle cannot read into one function."""
    wrapper = tmp_path / "bin" / "swiftc"
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\n"{shutil.which("swiftc")}" "$@" || exit\n'
        'while [ "$1" != -o ]; do shift; done\n'
        f"sed -i '/^sil .*3odd/,/^}}/s/^bb0.*/&\\n  {damage}/' \"$2\"\n"
    )
    wrapper.chmod(0o755)
    path = f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"
    result = lint(loop("odd") + loop("other", "1..<n"), "--json", env=os.environ | {"PATH": path})
    assert lines_of(result) == [13]
    assert json.loads(result.stdout)["summary"]["skipped_functions"] == 1
    assert "note: skipped odd(_:): " in result.stderr
