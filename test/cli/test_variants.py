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


def test_remarks_name_their_variant(ok, shader):
    Path("v.json").write_text('[{"COUNT": 1}, {"COUNT": 2}]')
    remarks = ok("--remarks", "--variants=v.json", shader, "-o", "out").stderr
    for index in 0, 1:
        assert f"blur.comp:10 (for out/in.{index}.spv): done: inlined" in remarks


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
        ('[{"COUNT": [1]}]', "variant 0: the value of 'COUNT'"),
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
