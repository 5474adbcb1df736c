"""The verifier's checks of types, and passes that must not bring two types together."""

import pytest

PRELUDE = """sil_stage canonical
class C {}
class D {}
struct Pair { var c: C; var n: Int }
typealias Alias = C
sil @borrow : $@convention(thin) (@guaranteed C) -> ()
sil [ossa] @f : $@convention(thin) (@guaranteed C, @inout C, @guaranteed { var C }, Int) -> () {
bb0(%c : @guaranteed $C, %memory : $*C, %box : @guaranteed ${ var C }, %n : $Int):
"""
BORROW = "$@convention(thin) (@guaranteed C) -> ()"
REFERENCE = f"%f = function_ref @borrow : {BORROW};"

REJECTED = {
    "box is called": (f"apply %box(%c) : {BORROW}", "%box has the type ${ var C }, not"),
    "address is stored": ("%b = store_borrow %memory to %memory", "%memory is an address"),
    "address of an unknown type is copied": (
        "%a = struct_element_addr %memory, #C.unknown; %v = copy_value %a",
        "%a is an address",
    ),
    "value is loaded from": ("%v = load [trivial] %n", "%n is no address"),
    "store of another type": ("store %n to [trivial] %memory", "%n has the type $Int, not $C"),
    "object is projected as a box": ("%a = project_box %c, 0", "%c is no box"),
    "object is taken apart as a tuple": ("%e = tuple_extract %c, 0", "%c is no tuple"),
    "fields in another order": ("%p = struct $Pair (%n, %c)", "%n has the type $Int, not $C"),
    "phi of another class": ("br next(%c); next(%d : @guaranteed $D):", "$C, not $D"),
    "address for a direct parameter": (
        f"{REFERENCE} apply %f(%memory) : {BORROW}",
        "%memory is an address",
    ),
    "reference with other conventions": (
        REFERENCE.replace("@guaranteed", "@owned"),
        f"not {BORROW}",
    ),
    "use spells another type": (
        "%a = alloc_stack $C; dealloc_stack %a : $*D",
        "%a has the type $*D, not $*C",
    ),
    "end of no access": ("end_access %memory", "does not come from a begin_access"),
    "unwind outside a coroutine": ("unwind; next:", "the function is no coroutine"),
    "throw without an error": ("throw %n; next:", "the function's type has no error"),
}


def function_with(body):
    lines = f"{body}; %r = tuple (); return %r".split(";")
    return PRELUDE + "".join(f"  {line.strip()}\n" for line in lines) + "}\n"


@pytest.mark.parametrize("name", REJECTED)
def test_rejects(name, sil):
    body, message = REJECTED[name]
    result = sil("verify", "-", input=function_with(body))
    assert result.returncode == 1
    assert message in result.stderr


@pytest.mark.parametrize("spelling", ["Alias", "main.C", "(C)"])
def test_another_spelling_of_a_type_is_accepted(spelling, sil):
    body = f"{REFERENCE} apply %f(%c) : {BORROW}".replace(" C)", f" {spelling})")
    result = sil("verify", "-", input=function_with(body))
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("declared", "lowered"),
    [
        ("any Error.Type", "@thick any Error.Type"),
        ("(any Error.Type)?", "Optional<@thick any Error.Type>"),
        ("@Sendable @convention(c) () -> ()", "@convention(c) @Sendable () -> ()"),
    ],
)
def test_field_is_trivial_as_its_lowered_type_is(declared, lowered, sil):
    text = f"""struct S {{ var field: {declared} }}
sil [ossa] @f : $@convention(thin) ({lowered}, @inout S) -> S {{
bb0(%0 : ${lowered}, %1 : $*S):
  %2 = struct $S (%0)
  store %2 to [trivial] %1
  %3 = load [trivial] %1
  return %3
}}"""
    result = sil("verify", "-", input=text)
    assert (result.returncode, result.stderr) == (0, "")


def test_method_with_other_conventions_than_its_call_stays_indirect(sil):
    call = f"%m = class_method %c, #C.run : (C) -> () -> (), {BORROW}; apply %m(%c) : {BORROW}"
    table = "sil @eat : $@convention(thin) (@owned C) -> ()\nsil_vtable C {\n  #C.run: @%s\n}\n"
    for method, is_direct in [("borrow", True), ("eat", False)]:
        result = sil("opt", "--devirtualize", "-", input=function_with(call) + table % method)
        assert result.returncode == 0, result.stderr
        assert ("class_method" not in result.stdout) == is_direct


@pytest.mark.parametrize(
    ("returned", "is_outlined"),
    [
        ("@owned Array<T>", True),
        ("@owned Unknown<T>", False),
        ("@owned Array<Array<T>>", False),
        ("Unknown<T>", False),
    ],
)
def test_literal_is_outlined_only_as_an_owned_array_of_its_elements(returned, is_outlined, sil):
    allocate = "$@convention(thin) <T> (Builtin.Word) -> (@owned Array<T>, Builtin.RawPointer)"
    finalize = f"$@convention(thin) <T> (@owned Array<T>) -> {returned}"
    text = f"""sil_stage canonical
sil [ossa] @f : $@convention(thin) () -> {returned.replace("<T>", "<Int>")} {{
bb0:
  %1 = integer_literal $Builtin.Word, 1
  %2 = function_ref @$ss27_allocateUninitializedArrayySayxG_BptBwlF : {allocate}
  %3 = apply %2<Int>(%1) : {allocate}
  (%4, %5) = destructure_tuple %3
  %6 = begin_borrow %4
  %7 = struct_extract %6, #Array._buffer
  %8 = struct_extract %7, #_ContiguousArrayBuffer._storage
  %9 = ref_tail_addr %8, $Int
  %10 = integer_literal $Builtin.Int64, 7
  %11 = struct $Int (%10)
  store %11 to [trivial] %9
  end_borrow %6
  %12 = function_ref @$ss27_finalizeUninitializedArrayySayxGABnlF : {finalize}
  %13 = apply %12<Int>(%4) : {finalize}
  return %13
}}"""
    result = sil("opt", "--outline-objects", "-", input=text)
    assert result.returncode == 0, result.stderr
    assert ("global_value" in result.stdout) == is_outlined
