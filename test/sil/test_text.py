"""Reading and printing SIL text, well-formed or not."""

import random
import re
from pathlib import Path

import pytest

SAMPLES = sorted((Path(__file__).parent / "opt").glob("*.sil"))
SAMPLE = (Path(__file__).parent / "opt" / "borrow_copies.sil").read_text()
HEADER = """sil [ossa] @f : $@convention(thin) (@owned String) -> @owned String {
bb0(%0 : @owned $String):
"""


def test_untouched_text_comes_back_byte_for_byte(sil):
    assert sil("opt", "-", input=SAMPLE).stdout == SAMPLE


@pytest.mark.parametrize(
    "save", [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text]
)
def test_line_ends_and_byte_order_mark_change_nothing(save, sil, tmp_path):
    (tmp_path / "a.sil").write_bytes(save(SAMPLE).encode())
    clean = sil("opt", "-O", "-", input=SAMPLE.encode(), text=False).stdout
    assert clean
    assert sil("opt", "-O", tmp_path / "a.sil", text=False).stdout == clean


def test_odd_spacing_and_operand_types_are_read(sil):
    body = "\t%1=copy_value   %0:$String // note\n\n  destroy_value\t%0 :  $String\n return %1\n}"
    assert (
        "  return %0\n"
        in sil("opt", "--join-lifetimes", "-", input="sil_stage canonical\n" + HEADER + body).stdout
    )


def test_function_type_inside_a_list_is_read_whole(sil):
    closure = "@callee_guaranteed () -> ()"
    text = f"""sil_stage canonical
sil [ossa] @f : $@convention(thin) (@owned {closure}) -> @owned S {{
bb0(%0 : @owned ${closure}):
  %1 = struct $S (%0 : ${closure})
  return %1
}}"""
    assert f"(%0 : ${closure})\n" in sil("opt", "--lower-ownership", "-", input=text).stdout


def test_field_named_undef_is_no_operand(sil):
    text = """sil_stage canonical
struct S {
  var undef: String
}
sil [ossa] @f : $@convention(thin) (@owned S) -> @owned String {
bb0(%0 : @owned $S):
  %1 = destructure_struct %0
  return %1
}"""
    result = sil("opt", "--lower-ownership", "-", input=text)
    assert "= struct_extract %0, #S.`undef`\n" in result.stdout, result.stderr


@pytest.mark.parametrize(
    ("result_type", "end"),
    [
        ("(Day, Hour)", "%5 = tuple (%2, %3)\n  return %5"),
        ("Day", "return %2"),
        ("@error Hour", "throw %3"),
    ],
)
def test_field_of_unknown_type_that_leaves_the_function_is_trivial(result_type, end, sil):
    text = f"""sil_stage canonical
sil [ossa] @f : $@convention(thin) (@owned Event) -> {result_type} {{
bb0(%0 : @owned $Event):
  %1 = begin_borrow %0
  %2 = struct_extract %1, #Event.day
  %3 = struct_extract %1, #Event.hour
  %4 = copy_value %0
  end_borrow %1
  destroy_value %0
  destroy_value %4
  {end}
}}"""
    result = sil("opt", "--join-lifetimes", "--verify-each", "-", input=text)
    assert result.returncode == 0, result.stderr
    assert (result.stdout.count("copy_value"), result.stdout.count("destroy_value")) == (0, 1)


def test_function_with_an_unknown_instruction_is_kept_and_reported(sil):
    text = HEADER + "  %1 = copy_value %0\n  teleport %1\n  return %0\n}\n"
    result = sil("opt", "-O", "-", input=text)
    assert (result.returncode, result.stdout) == (0, text)
    assert "line 4 has the unknown instruction 'teleport'" in result.stderr


def test_sugared_type_after_a_convention_is_read_whole(sil):
    text = HEADER.replace("String", "[Int]") + "  return %0\n}\n"
    result = sil("verify", "-", input=text)
    assert (result.returncode, result.stderr) == (0, "")


def test_function_with_a_comment_inside_an_instruction_is_kept_and_reported(sil):
    body = '  debug_value %0, // why\n    let, name "x"\n  return %0\n}\n'
    text = "sil_stage canonical\n" + HEADER + body
    result = sil("opt", "--lower-ownership", "-", input=text)
    assert (result.returncode, result.stdout) == (0, text)
    assert "line 4 goes on after a comment" in result.stderr


@pytest.mark.parametrize("flag", ["-O", "--cfg-cleanup"])
def test_unreachable_blocks_reach_no_pass(flag, sil):
    text = """sil_stage canonical
sil [ossa] @f : $@convention(thin) (@in C) -> @owned C {
bb0(%0 : $*C):
  %1 = load [copy] %0
  destroy_addr %0
  return %1
endless:
  destroy_addr %0
  %2 = copy_value %2
  br endless
}"""
    result = sil("opt", flag, "-", input=text, timeout=20)
    assert result.returncode == 0, result.stderr
    assert "return %1" in result.stdout and "endless" not in result.stdout


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (HEADER + "  return %1\n}", "3:10: value '%1' is not defined"),
        (HEADER + "  br bb7\n}", "3:6: block 'bb7' is not defined"),
        (HEADER + "  %0 = copy_value %0\n}", "3:3: value '%0' is defined twice"),
        (HEADER + "  store %0\n}", "3:3: expected 'store %value to %value'"),
        (
            HEADER + "  return %0 : $Array<Int\n}",
            "3:15: a bracket or backtick in this type is not closed",
        ),
        (HEADER + "  destroy_value %0\n}", "4:1: block 'bb0' has no terminator"),
        (HEADER + "  return %0\n", "1:1: this function has no closing '}'"),
        (HEADER + "  apply %0() : $Int\n}", "3:3: the callee's type is not a function type"),
        ("sil @f : $" + "(" * 100_000, "1:10: a type nests more than 200 deep"),
        ("sil @f : $(@in\x01 C) -> ()", "1:10: a control character stands in this type"),
        ("sil @f : $({ var Int ]) -> ()", "1:10: the brackets of this type do not match"),
        ("sil @f : $() -> Int, %0", "1:10: text follows this type"),
        ('sil @f : $() -> "Int', "1:10: a stray quote stands in this type"),
        (HEADER + "  %1 = enum $E, #E.`a b!enumelt\n}", "3:20: a backtick is not closed"),
        ("sil @ : $() -> ()", "1:7: expected '@name'"),
        (HEADER + "  br bb1 bb2\n}", "3:3: expected 'br label ...'"),
        (HEADER + "  %1 = alloc_stack $C, %0\n}", "3:8: expected 'alloc_stack $Type ...'"),
        (HEADER + "  %1 = tuple_extract %0, $C\n}", "3:8: expected 'tuple_extract %value, number'"),
        (HEADER + "  debug_value %0,\n\n  return %0\n}", "3:3: this instruction is not complete"),
        (HEADER + "  switch_enum %0, default a, case #E.b: b\n}", "3:3: expected 'case #Enum"),
        ("sil_stage cooked", "1:11: expected 'raw', 'canonical' or 'lowered'"),
        ("hello world", "1:1: expected a declaration"),
        (HEADER + '  %1 = builtin "a\x01"() : $()\n}', "3:18: a control character"),
    ],
    ids=lambda value: value[-30:],
)
def test_malformed_text_gets_its_place_and_keeps_the_output(text, error, sil, tmp_path):
    source, output = tmp_path / "bad.sil", tmp_path / "out.sil"
    source.write_text(text)
    output.write_text("before")
    result = sil("opt", "-O", source, "-o", output)
    assert result.returncode == 1
    assert f"{source}:{error}" in result.stderr
    assert output.read_text() == "before"


def test_damaged_text_never_crashes(sil):
    rng = random.Random(1)
    for _ in range(400):
        tokens = re.findall(r"\w+|\W", re.sub(r"//.*\n", "", rng.choice(SAMPLES).read_text()))
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.randint(1, 3)] = rng.choice([[], [rng.choice(tokens)]])
        result = sil("opt", "-O", "-", input="".join(tokens))
        assert result.returncode in (0, 1), "".join(tokens)
        assert result.returncode == 0 or re.search(r"-:\d+:\d+: ", result.stderr), result.stderr


def test_long_chains_need_no_deep_recursion(sil):
    count = 50_000
    blocks = "".join(
        f"  br b{n}(%{n - 1})\nb{n}(%{n} : @owned $String):\n" for n in range(1, count)
    )
    result = sil(
        "opt", "-O", "-", input=f"sil_stage canonical\n{HEADER}{blocks}  return %{count - 1}\n}}"
    )
    assert "  return %0\n" in result.stdout
