"""Spaces, line breaks and comments as people write them. The toolchain reads all of it too."""

import pytest

TEXT = """sil_stage canonical
import Builtin
import Swift
struct Wrap<T> { var n: Builtin.Int64 }
struct Empty {}
sil @use : $@convention(thin) (Builtin.Int64) -> ()
/* Comments /* nest */
   and have 'odd" marks. */
sil [ossa] @unlabelled :
  $@convention(thin) () -> Wrap<Builtin.Int64>
{
  %n = integer_literal $Builtin.Int64
    , 4
  %empty = struct $Empty()
  %pair = tuple $(a: Builtin.Int64, b: Empty)(%n, /* the second */ %empty) /* a
    pair */
  %text = string_literal utf8 "/* no comment"
  %use =
    function_ref @use : $@convention(thin) (Builtin.Int64)
      -> ()
  apply %use(%n)
    : $@convention(thin) (Builtin.Int64) -> ()
  br bb0
bb0:
  %wrap = struct $Wrap<Builtin.Int64>(%n : $Builtin.Int64)
  return %wrap :
    $Wrap<Builtin.Int64>
}
"""


def test_is_understood_and_kept_as_written(sil):
    result = sil("verify", "--stats", "-", input=TEXT)
    assert (result.returncode, result.stderr) == (0, "")
    assert "understood: 1\n" in result.stdout
    assert sil("opt", "-", input=TEXT).stdout == TEXT


def test_swift_reads_it_before_and_after_a_change(sil, swift_verifier, tmp_path):
    changed = sil("opt", "--dead-code", "-", input=TEXT).stdout
    assert "tuple" not in changed and "bb0:" in changed
    for text in (TEXT, changed):
        (tmp_path / "a.sil").write_text(text)
        result = swift_verifier(tmp_path / "a.sil")
        assert result.returncode == 0, result.stderr[:2000]


def test_comment_that_runs_out_of_a_changed_function_leaves_nothing_behind(sil):
    text = TEXT.rstrip() + " /* the\n end */\n"
    changed = sil("opt", "--dead-code", "-", input=text).stdout
    assert "tuple" not in changed
    assert sil("verify", "-", input=changed).returncode == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sil @f : $(Int) -> () {\n  unreachable\n}\n", "2:3: expected a block label"),
        ("sil @f : $() -> () {\n  %0 = tuple ()\n}\n", "3:1: the entry block has no terminator"),
        ("import Swift\n/* open\nsil @f : $() -> ()\n", "2:1: this comment has no closing"),
    ],
)
def test_errors_have_their_place(text, message, sil):
    result = sil("verify", "-", input=text)
    assert result.returncode == 1
    assert message in result.stderr
