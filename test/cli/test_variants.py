"""--specialize, and the file of --variants."""

import json
from pathlib import Path

import pytest
from listings import files_in


def test_variants_equal_single_runs(ok, output_of, shader, as_saved):
    variants = [{"name": "löw", "constants": {"COUNT": 1}}, {"3": 4.0, "GAIN": 0.25}]
    Path("v.json").write_bytes(as_saved(json.dumps(variants, indent=1, ensure_ascii=False)))
    ok("-O", "--variants", "v.json", shader, "-o", "out")
    assert files_in("out") == ["in.1.spv", "in.löw.spv"]
    low = output_of("--specialize", "COUNT=1", "-O", shader)
    high = output_of("--specialize", "3=4", "--specialize=GAIN=0.25", "-O", shader)
    assert Path("out/in.löw.spv").read_bytes() == low
    assert Path("out/in.1.spv").read_bytes() == high != low


def test_specializing_comes_first_and_alone_implies_optimizing(output_of, listing, shader):
    wanted = output_of("--specialize=COUNT=1", "-O", shader)
    assert output_of("-O", "--specialize=COUNT=1", shader) == wanted
    assert output_of("--specialize=COUNT=1", shader) == wanted
    Path("out.spv").write_bytes(output_of("--strip-debug", "-O", "--specialize=COUNT=1", shader))
    text = listing("out.spv")
    assert [part in text for part in ("OpLoopMerge", "SpecId 3", "SpecId 4")] == [
        False,
        False,
        True,
    ]


WITHOUT_CONSTANTS = """#version 450
layout(binding = 0) buffer Data { float value; };
void main() { value = 1.0; }
"""


def test_an_id_that_the_module_lacks_is_ignored(output_of, refused, shader):
    wanted = output_of("--specialize=3=0", shader)
    assert output_of("--specialize=3=0", "--specialize=99=7", shader) == wanted
    assert "'seven'" in refused("--specialize=99=seven", shader, "-o", "out.spv")
    # No trip of the loop is left, so GAIN has gone too.
    Path("once.spv").write_bytes(wanted)
    assert output_of("--specialize=4=0.5", "once.spv") == output_of("-O", "once.spv")


def test_a_name_must_be_in_one_input_of_a_batch(ok, refused, output_of, compile_glsl, shader):
    other = compile_glsl(WITHOUT_CONSTANTS, "other.comp")
    ok("--specialize=COUNT=1", other, shader, "-o", "out/")
    assert Path("out/in.spv").read_bytes() == output_of("--specialize=COUNT=1", shader)
    assert Path("out", other.name).read_bytes() == output_of("-O", other)
    assert "'CUONT'" in refused("--specialize=CUONT=1", other, shader, "-o", "bad/")
    assert "'COUNT'" in refused("--specialize=COUNT=1", other, "-o", "bad.spv")


def test_variants_share_one_parse(refused, shader):
    shader.write_bytes(shader.read_bytes()[:400])
    Path("v.json").write_text('[{"COUNT": 1}, {"COUNT": 2}]')
    assert refused("--variants=v.json", shader, "-o", "out").count("in.spv: word") == 1


def test_variants_pass_the_check(ok, built, shader):
    built("bin/whittle-check")
    Path("v.json").write_text('[{"COUNT": 5, "GAIN": 7}]')
    ok("--check", "--variants=v.json", shader, "-o", "out")


def test_a_bad_variant_spoils_no_other(refused, shader):
    Path("v.json").write_text('[{"MISSING": 1}, {"COUNT": 1}]')
    assert "out/in.0.spv" in refused("-O", "--variants=v.json", shader, "-o", "out")
    assert files_in("out") == ["in.1.spv"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"COUNT": 1},\n]', "line 2"),
        ("{}", "expected a list"),
        ('[{"COUNT": {}}]', "variant 0: the value of 'COUNT'"),
        ('[{"name": "../a", "constants": {}}]', "a dot, a slash"),
        ('[{}, {"name": "0", "constants": {}}]', "variant 1: the name 0 is taken"),
        ("[" * 100_000 + "]" * 100_000, "must be an object"),
        ('[{}, {"COUNT": 1, "COUNT": 2}]', 'v.json: variant 1: "COUNT" is given twice'),
        ('[{"name": "a", "constants": {"3": 1, "\\u0033": 2}}]', '"3" is given twice'),
        ('[{"name": "a", "constants": {}, "name": "b"}]', '"name" is given twice'),
        ('[{"COUNT": 01}]', "line 1, column 13: expected ',' or '}'"),
        ('[{"COUNT": 1.}]', "expected a digit"),
        ('[{"COUNT": null}]', "the value of 'COUNT'"),
        ("[{COUNT: 1}]", "expected a string in double quotes"),
        ('[{"COUNT": "1}]', "the string is not closed"),
        ('[{"\\ud83d": 1}]', "surrogate"),
        ('[{"a\\x": 1}]', "backslash"),
        ("[{}] /* ", "the comment is not closed"),
        ("[{}] []", "expected the end"),
        ("", "expected a value"),
    ],
    ids=range(19),
)
def test_a_bad_list_of_variants_is_refused(refused, shader, text, message):
    Path("v.json").write_text(text)
    assert message in refused("--variants=v.json", shader, "-o", "out")


@pytest.mark.parametrize(
    ("members", "assignment"),
    [
        ('"COUNT": 1e1', "COUNT=10"),
        ('"COUNT": -3.00', "COUNT=-3"),
        ('"COUNT": " 0x10 "', "COUNT=16"),
        ('"C\\u004fUNT": /* a, "b" */ 5 // }\n', "COUNT=5"),
        ('"GAIN": 2.5E-1', "GAIN=0.25"),
        ('"GAIN": 1e+20', "GAIN=100000000000000000000"),
        ('"GAIN": -0.0', "GAIN=-0.0"),
        ('"GAIN": -0', "GAIN=0"),
    ],
)
def test_each_spelling_of_json_gives_its_value(ok, output_of, shader, members, assignment):
    Path("v.json").write_text(f'[{{"constants": {{{members}}}, "name": "\\ud83d\\ude00"}}]')
    ok("--variants=v.json", shader, "-o", "out")
    assert Path("out/in.😀.spv").read_bytes() == output_of(f"--specialize={assignment}", shader)


def test_a_file_in_another_encoding_is_refused(refused, shader):
    Path("v.json").write_text('[{"name": "löw", "constants": {}}]', encoding="latin-1")
    assert "line 1, column 14: this is not UTF-8" in refused("--variants=v.json", shader, "-o", "o")


def test_lists_of_values_mean_their_product(ok, output_of, shader):
    lists = {"GAIN": ["5e-1", -2], "COUNT": [1, "0x3"], "99": [7]}
    Path("v.json").write_text(json.dumps([{"name": "a", "constants": lists}, {"COUNT": [4, 5]}]))
    stats = json.loads(ok("--variants=v.json", "--stats=json", "-j3", shader, "-o", "out").stdout)
    wanted = {
        "a_0p5_1": "COUNT=1 GAIN=0.5",
        "a_0p5_0x3": "COUNT=3 GAIN=0.5",
        "a_-2_1": "COUNT=1 GAIN=-2",
        "a_-2_0x3": "COUNT=3 GAIN=-2",
        "1_4": "COUNT=4",
        "1_5": "COUNT=5",
    }
    assert [m["output"] for m in stats["modules"]] == [f"out/in.{name}.spv" for name in wanted]
    for name, assignments in wanted.items():
        flags = [f"--specialize={assignment}" for assignment in assignments.split()]
        assert Path(f"out/in.{name}.spv").read_bytes() == output_of(*flags, shader)


def test_one_entry_needs_no_list_around_it(ok, shader):
    Path("v.json").write_text('{"COUNT": [1, 2]}')
    ok("--variants=v.json", shader, "-o", "out")
    assert files_in("out") == ["in.0_1.spv", "in.0_2.spv"]


def test_entries_without_lists_keep_their_names_and_meaning(ok, output_of, shader):
    long_name = "n" * 201
    entries = [{}, {"name": "A_1 b", "constants": {"3": 1}}, {"COUNT": "3", "GAIN": 2}]
    Path("v.json").write_text(json.dumps([*entries, {"name": long_name, "constants": {}}]))
    ok("--variants=v.json", shader, "-o", "out")
    assert files_in("out") == ["in.0.spv", "in.2.spv", "in.A_1 b.spv", f"in.{long_name}.spv"]
    assert Path("out/in.0.spv").read_bytes() == output_of("-O", shader)
    wanted = output_of("--specialize=COUNT=3", "--specialize=GAIN=2", shader)
    assert Path("out/in.2.spv").read_bytes() == wanted


def switches(count):
    return {str(spec_id): [False, True] for spec_id in range(count)}


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([{}, {"A": []}], "variant 1: the list of 'A' on line 4 is empty"),
        ([{"A": [1, [2]]}], "the list of 'A' on line 5 holds another list"),
        ([{"A": [1, None]}], "the list of 'A' on line 5 may hold only numbers"),
        ([{"A": [1, 2, 1.0]}], "the list of 'A' on line 6 has the value 1 twice"),
        ([{"A": [16, "0x10"]}], "has the value 0x10 twice"),
        ([{"A": [0.5, "5e-1"]}], "has the value 5e-1 twice"),
        ([{"A": [1, 2]}, {"name": "0_2", "constants": {}}], "variant 1: the name 0_2 is taken"),
        ([{"A": ["1" * 200, 2]}], "a name of more than 200 bytes"),
        (
            [switches(17)],
            "variant 0: the lists make too many variants; the limit for a file is 100000",
        ),
        ([switches(64)], "variant 0: the lists make too many"),
        ([switches(16), switches(16)], "variant 1: the lists make too many"),
    ],
    ids=range(11),
)
def test_a_bad_list_of_values_is_refused_before_any_work(refused, shader, entries, message):
    Path("v.json").write_text(json.dumps(entries, indent=1))
    assert message in refused("--variants=v.json", shader, "-o", "out", timeout=30)
    assert not Path("out").exists()


def test_the_check_allows_a_name_that_only_another_input_has(ok, built, compile_glsl, shader):
    built("bin/whittle-check")
    other = compile_glsl(WITHOUT_CONSTANTS, "other.comp")
    ok("--check=--rounds=1", "--specialize=COUNT=1", other, shader, "-o", "out/")
