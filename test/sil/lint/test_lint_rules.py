"""What `whittle sil lint` finds, where it puts it, and whom it names."""

import json
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent

pytestmark = pytest.mark.xdist_group("lint_rules")


def marked(name, mark):
    lines = enumerate((FOLDER / name).read_text().splitlines(), 1)
    return {number: m[1] for number, line in lines if (m := re.search(f"  // {mark}: (.*)", line))}


@pytest.fixture(scope="module")
def report(sil, tool):
    tool("swiftc")
    reports = {}

    def of(name, *flags):
        if (name, flags) not in reports:
            result = sil("lint", "--json", "--swiftc-flag=-parse-as-library", *flags, FOLDER / name)
            assert result.stdout, result.stderr
            reports[name, flags] = json.loads(result.stdout)
            assert result.returncode == (1 if reports[name, flags]["findings"] else 0)
        return reports[name, flags]

    return of


def finding_at(report, source):
    return next(f for f in report("slow.swift")["findings"] if f["source"].startswith(source))


def test_each_quadratic_loop_is_found_at_its_line_with_its_cause_and_second_owner(report):
    findings = report("slow.swift")["findings"]
    found = {f["line"]: f"{f['cause']} {f['owner']['name']}" for f in findings}
    assert found == marked("slow.swift", "FINDS")
    assert len(findings) == len(found)


def test_the_second_owner_is_shown_at_its_own_line(report):
    shown = {(f["owner"]["line"], f["owner"]["name"]) for f in report("slow.swift")["findings"]}
    assert set(marked("slow.swift", "OWNER").items()) <= shown


@pytest.mark.parametrize(
    ("source", "fix"),
    [
        ("group.append(word)", "`groups[key, default: []].append(…)`"),
        ("store.items.append", "`_modify { yield &storage }`"),
        ("partial +", "`reduce(into:)`"),
        ("text = text +", "`text += …`"),
        ("items.append", "`switch consume state`"),
        ("log = adding", "take 'log' as `inout`"),
    ],
)
def test_the_fix_is_spelled_with_the_users_names(report, source, fix):
    assert fix in finding_at(report, source)["fix"]


def test_a_copy_in_a_callee_gets_a_note_at_the_mutation(report):
    assert finding_at(report, "store.record")["notes"][0]["source"] == "copy.append(value)"


def test_buffers_that_are_known_to_grow_come_first(report):
    costs = [finding["cost"] for finding in report("slow.swift")["findings"]]
    assert costs == sorted(costs, key=["quadratic", "buffer-per-trip"].index)
    assert set(costs) == {"quadratic", "buffer-per-trip"}


def test_fixed_loops_and_those_that_only_look_slow_have_no_finding(report):
    fine = report("fine.swift")
    assert [finding["source"] for finding in fine["findings"]] == []
    assert fine["summary"]["loops"] >= 19


def test_the_other_rules_find_their_lines(report):
    findings = report("overheads.swift", "--rules", "all")["findings"]
    assert {f["line"]: f["rule"] for f in findings} == marked("overheads.swift", "FINDS")


def test_only_the_rules_that_are_named_run(report):
    assert report("overheads.swift")["findings"] == []
    named = report("overheads.swift", "--rules", "retain-in-loop,exclusivity-check-in-loop")
    assert {f["rule"] for f in named["findings"]} == {"retain-in-loop", "exclusivity-check-in-loop"}
