"""The verifier on small functions, each also judged by the toolchain's verifier."""

import re

import pytest

PRELUDE = """sil_stage canonical
import Builtin
import Swift
class C {
  @_hasStorage final var next: C { get set }
  init()
}
struct S {
  var c: C
}
sil [ossa] @f : $@convention(thin) (@owned C, @guaranteed S, @inout C, Builtin.Int1) -> () {
bb0(%owned : @owned $C, %given : @guaranteed $S, %memory : $*C, %flag : $Builtin.Int1):
"""
DIAMOND = "cond_br %flag, left, right; left:; {}; right:; {}; {}"
REBORROW = """%b = begin_borrow %owned; br next(%b);
    next(%p : @reborrow $C):; %q = borrowed %p from (%owned);"""

# The base goes to a phi together with its borrow, and nothing says what that borrows from.
HAND_OVER = """%b = begin_borrow %owned; br next(%owned, %b);
    next(%o : @owned $C, %p : @guaranteed $C):;"""
HAND_OVER_AGAIN = HAND_OVER + "br last(%p, %o); last(%p2 : @guaranteed $C, %o2 : @owned $C):;"
NESTED_HAND_OVER = """%b = begin_borrow %owned; %c = begin_borrow %b; br next(%b, %c);
    next(%o : @guaranteed $C, %p : @guaranteed $C):;"""

REJECTED = {
    "leak": ("", "%owned leaks"),
    "leak past arithmetic": (
        '%n = builtin "ptrtoint_Word"(%owned) : $Builtin.Word',
        "%owned leaks",
    ),
    "leak on one path": (
        DIAMOND.format("destroy_value %owned; br join", "br join", "join:"),
        "%owned leaks",
    ),
    "double consume": ("destroy_value %owned; destroy_value %owned", "%owned is consumed twice"),
    "consume in a loop": (
        "br loop; loop:; destroy_value %owned; " + DIAMOND.format("br loop", "br out", "out:"),
        "%owned is consumed twice",
    ),
    "use after consume": ("destroy_value %owned; fix_lifetime %owned", "%owned is used after"),
    "double consume beside an unknown builtin": (
        '%u = builtin "onFastPath"(%owned) : $();destroy_value %owned; destroy_value %owned',
        "%owned is consumed twice",
    ),
    "consume of a guaranteed value": (
        "destroy_value %given; destroy_value %owned",
        "%given is guaranteed, but this use needs an owned value",
    ),
    "projection of an owned value": (
        "%a = ref_element_addr %owned, #C.next; destroy_value %owned",
        "needs a guaranteed value",
    ),
    "open scope": ("%b = begin_borrow %given; destroy_value %owned", "%b is left open"),
    "consume while borrowed": (
        "%b = begin_borrow %owned; destroy_value %owned; end_borrow %b",
        "%owned is used after it is consumed",
    ),
    "part used after its scope": (
        "%b = begin_borrow %given; %c = struct_extract %b, #S.c; end_borrow %b; fix_lifetime %c;"
        "destroy_value %owned",
        "%b is used outside its borrow scope",
    ),
    "interior pointer after its scope": (
        "%b = begin_borrow %owned; %a = ref_element_addr %b, #C.next; end_borrow %b;"
        "%v = load [copy] %a; destroy_value %v; destroy_value %owned",
        "%b is used outside its borrow scope",
    ),
    "reborrow outlives its base": (
        REBORROW + "destroy_value %owned; end_borrow %q",
        "%owned is used after it is consumed",
    ),
    "reborrow outlives the phi of its base": (
        HAND_OVER + "destroy_value %o; end_borrow %p",
        "%o is used after it is consumed",
    ),
    "reborrow outlives the second phi of its base": (
        HAND_OVER_AGAIN + "destroy_value %o2; end_borrow %p2",
        "%o2 is used after it is consumed",
    ),
    "reborrow outlives a base that it does not name": (
        HAND_OVER + "%q = borrowed %p from (); destroy_value %o; end_borrow %q",
        "%o is used after it is consumed",
    ),
    "reborrow outlives the reborrow around it": (
        NESTED_HAND_OVER + "end_borrow %o; end_borrow %p; destroy_value %owned",
        "%o is used outside its borrow scope",
    ),
    "base goes to a phi without its reborrow": (
        "%b = begin_borrow %owned; br next(%b); next(%p : @guaranteed $C):; br last(%owned);"
        "last(%o : @owned $C):; destroy_value %o; end_borrow %p",
        "%owned is used after it is consumed",
    ),
    "guaranteed phi outlives its scope": (
        "%b = begin_borrow %given; %c = struct_extract %b, #S.c; br next(%c);"
        "next(%p : @guaranteed $C):; %q = borrowed %p from (%b); end_borrow %b; fix_lifetime %q;"
        "destroy_value %owned",
        "%b is used outside its borrow scope",
    ),
    "write during load_borrow": (
        "%b = load_borrow %memory; store %owned to [assign] %memory; end_borrow %b",
        "%b borrows memory that is written here",
    ),
    "stack freed out of order": (
        "%a = alloc_stack $C; %b = alloc_stack $C; dealloc_stack %a; dealloc_stack %b;"
        "destroy_value %owned",
        "%a is freed while it is not on top",
    ),
    "stack never freed": ("%a = alloc_stack $C; destroy_value %owned", "%a is still on the stack"),
    "access never ended": (
        "%a = begin_access [read] [static] %memory; destroy_value %owned",
        "never ends its scope",
    ),
    "critical edge": (
        "cond_br %flag, left, join; left:; br join; join:; destroy_value %owned",
        "allows no critical edge",
    ),
    "owned phi of a trivial type": (
        "br next(%flag); next(%p : @owned $Builtin.Int1):; end_lifetime %p; destroy_value %owned",
        "%p is trivial, so it can have no ownership",
    ),
    "owned store into a box of a trivial type": (
        "%b = alloc_box ${ var Builtin.Int1 }; %a = project_box %b, 0; store %flag to [init] %a;"
        "destroy_value %b; destroy_value %owned",
        "the access must be [trivial]",
    ),
    "copy of a trivial type": (
        "%a = alloc_stack $Builtin.Int1; store %flag to [trivial] %a; %v = load [copy] %a;"
        "dealloc_stack %a; destroy_value %owned",
        "the access must be [trivial]",
    ),
}

ACCEPTED = {
    "leak in a dead end": DIAMOND.format("unreachable", "destroy_value %owned; br out", "out:"),
    "reborrow": REBORROW + "end_borrow %q; destroy_value %owned",
    "reborrow names the phi of its base": (
        HAND_OVER.replace("@guaranteed", "@reborrow")
        + "%q = borrowed %p from (%o); end_borrow %q; destroy_value %o"
    ),
    "empty case needs no destroy": (
        "%n = enum $Optional<C>, #Optional.none!enumelt; destroy_value %owned"
    ),
    "write after load_borrow": (
        "%b = load_borrow %memory; end_borrow %b; store %owned to [assign] %memory"
    ),
}

# The toolchain crashes on valid text whose reborrows lack `borrowed … from`.
ACCEPTED_IN_OLDER_FORM = {
    "reborrow inside the phi of its base": HAND_OVER_AGAIN + "end_borrow %p2; destroy_value %o2",
    "nested reborrows": NESTED_HAND_OVER + "end_borrow %p; end_borrow %o; destroy_value %owned",
    "reborrow beside the phi of another value": (
        "%c = copy_value %owned; %b = begin_borrow %owned; br next(%c, %b);"
        "next(%o : @owned $C, %p : @guaranteed $C):; destroy_value %o; end_borrow %p;"
        "destroy_value %owned"
    ),
    "reborrow and its base go round a loop": (
        HAND_OVER + "cond_br %flag, again, out; again:; br next(%o, %p); out:; end_borrow %p;"
        "destroy_value %o"
    ),
}


@pytest.fixture
def function_with(tmp_path):
    def write(body):
        lines = [line.strip() for line in f"{body}; %r = tuple (); return %r".split(";")]
        path = tmp_path / "f.sil"
        path.write_text(PRELUDE + "".join(f"  {line}\n" for line in lines if line) + "}\n")
        return path

    return write


@pytest.mark.parametrize("name", REJECTED)
def test_rejects(name, function_with, sil):
    body, message = REJECTED[name]
    result = sil("verify", function_with(body))
    assert result.returncode == 1
    assert message in result.stderr


@pytest.mark.parametrize("name", [*ACCEPTED, *ACCEPTED_IN_OLDER_FORM])
def test_accepts(name, function_with, sil):
    result = sil("verify", function_with((ACCEPTED | ACCEPTED_IN_OLDER_FORM)[name]))
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("name", [*REJECTED, *ACCEPTED])
def test_swift_agrees(name, function_with, swift_verifier):
    result = swift_verifier(function_with(ACCEPTED.get(name) or REJECTED[name][0]))
    assert not re.search(r"f\.sil:\d+:\d+: error", result.stderr), "it must parse"
    assert (result.returncode == 0) == (name in ACCEPTED), result.stderr[:2000]


def test_names_the_value_its_definition_and_the_offending_use(function_with, sil):
    path = function_with("%c = move_value %owned; destroy_value %c; fix_lifetime %c")
    assert sil("verify", path).stderr.splitlines() == [
        f"{path}:15:3: error: in @f: %c is used after it is consumed: fix_lifetime %c",
        f"{path}:13:3: note: defined by: %c = move_value %owned",
        f"{path}:14:3: note: consumed by: destroy_value %c",
    ]


def test_an_access_cannot_be_returned(sil):
    body = """%a = begin_access [read] [static] %memory
      end_access %a
      destroy_value %owned
      return %a
    }"""
    result = sil("verify", "-", input=PRELUDE + body)
    assert "%a is an address, not a value" in result.stderr


def test_an_owned_value_needs_an_owned_result(sil):
    result = sil("verify", "-", input=PRELUDE.replace("-> ()", "-> C") + "  return %owned\n}")
    assert "%owned is owned, but the function has no owned result" in result.stderr


def test_an_access_has_one_qualifier(function_with, sil):
    result = sil("verify", function_with("%c = load [copy] [take] %memory"))
    assert "more than one ownership qualifier" in result.stderr


@pytest.mark.parametrize("access", ["%c = load [init] %memory", "store %owned to [cpy] %memory"])
def test_a_wrong_qualifier_counts_as_none(access, function_with, sil):
    assert "without an ownership qualifier" in sil("verify", function_with(access)).stderr
