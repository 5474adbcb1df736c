"""The verifier's rules for parameter packs."""

import pytest

VALID = """sil_stage canonical
import Builtin
import Swift
sil @callee : $@convention(thin) (@pack_guaranteed Pack{Int, Int}) -> ()
sil [ossa] @caller : $@convention(thin) (@in_guaranteed Int, Int) -> () {
bb0(%0 : $*Int, %1 : $Int):
  %2 = alloc_pack $Pack{Int, Int}
  %3 = scalar_pack_index 0 of $Pack{Int, Int}
  pack_element_set %0 : $*Int into %3 of %2 : $*Pack{Int, Int}
  %4 = scalar_pack_index 1 of $Pack{Int, Int}
  pack_element_set %0 : $*Int into %4 of %2 : $*Pack{Int, Int}
  %5 = function_ref @callee : $@convention(thin) (@pack_guaranteed Pack{Int, Int}) -> ()
  %6 = apply %5(%2) : $@convention(thin) (@pack_guaranteed Pack{Int, Int}) -> ()
  dealloc_pack %2
  return %6
}
"""
DIRECT = VALID.replace("*Pack{", "*@direct Pack{").replace("_pack $Pack{", "_pack $@direct Pack{")


@pytest.mark.parametrize("text", [VALID, DIRECT.replace("set %0 : $*Int", "set %1 : $Int")])
def test_packs_of_addresses_and_of_values_are_accepted(text, sil):
    result = sil("verify", "-", input=text)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VALID.replace("index 1", "index 2"), "names no single element"),
        (VALID.replace("index 1", "index 0"), "its element 1 is never set"),
        (VALID.replace("set %0 : $*Int", "set %1 : $Int"), "holds addresses, not values"),
        (DIRECT, "holds values, not addresses"),
        (VALID.replace("%5(%2)", "%5(%0)"), "is no pack, but is passed as one"),
        (VALID.replace("@pack_guaranteed", "@in_guaranteed"), "needs a pack convention"),
        (VALID.replace("  dealloc_pack %2\n", ""), "is still on the stack"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_misuse_is_rejected(text, message, sil):
    result = sil("verify", "-", input=text)
    assert result.returncode == 1
    assert message in result.stderr
