"""Programs that swiftc cannot take back from SIL: `emit` says why, and `build` goes round it."""

import re
import subprocess

import pytest

OVERLOADS = "miscompiles its own SIL for overloads that it does not tell apart"
HIDDEN_TYPE = "miscompiles its own SIL for a type that another of its name hides"

# The source, the warning, its line if the SIL has one, and what the program prints.
CASES = {
    "nested_subclass": (
        """enum Outer {
          class Base {}
          class Leaf: Base { let x = 1 }
        }
        print(Outer.Leaf().x)""",
        "a nested class that inherits or is inherited from",
        2,
        "1",
    ),
    "conditional_conformance": (
        """struct Box<T> { let value: T }
        extension Box: Equatable where T: Equatable {}
        print([Box(value: 1)] == [Box(value: 1)])""",
        "miscompiles its own SIL for a conditional conformance",
        None,
        "true",
    ),
    "requirements_with_other_labels": (
        """protocol Mover { func go(left: Int) -> Int; func go(right: Int) -> Int }
        struct Crab: Mover { func go(left: Int) -> Int { -1 }; func go(right: Int) -> Int { 1 } }
        func step(_ mover: some Mover) -> Int { mover.go(right: 0) }
        print(step(Crab()))""",
        OVERLOADS,
        2,
        "1",
    ),
    "methods_with_other_labels": (
        """class Base { func go(left: Int) -> Int { -1 }; func go(right: Int) -> Int { 1 } }
        class Leaf: Base { override func go(right: Int) -> Int { 2 } }
        func step(_ base: Base) { print(base.go(left: 0), base.go(right: 0)) }
        step(Leaf())""",
        OVERLOADS,
        1,
        "-1 2",
    ),
    "standard_initializers_with_other_labels": (
        """print(narrow(300) as Int8)
        func narrow<T: BinaryInteger>(_ x: Int) -> T { T(clamping: x) }""",
        OVERLOADS,
        2,
        "127",
    ),
    "key_path_to_a_standard_subscript": (
        r"""let numbers = [1, 2, 3]
        print(numbers[keyPath: \.[0..<2]])""",
        OVERLOADS,
        2,
        "[1, 2]",
    ),
    "parameter_hides_a_type": (
        r"""struct Item {}
        func both<Item>(_: Item) -> String { "\(Item.self) \(main.Item.self)" }
        print(both(1))""",
        HIDDEN_TYPE,
        2,
        "Int Item",
    ),
    "type_hides_a_standard_one": (
        """struct Mirror {}
        print(String(reflecting: Swift.Mirror.self))""",
        HIDDEN_TYPE,
        2,
        "Swift.Mirror",
    ),
    "property_beside_a_static_one": (
        """struct Counter { static var count = 5; var count = 1 }
        var counter = Counter()
        counter.count += Counter.count
        print(counter.count)""",
        "a property or case that shares its name with another member",
        None,
        "6",
    ),
    "nested_deinit_beside_a_top_level_one": (
        """enum Net { struct Handle: ~Copyable { let n: Int; deinit { print("net", n) } } }
        struct Handle: ~Copyable { let n: Int; deinit { print("file", n) } }
        func go() { let a = Net.Handle(n: 1), b = Handle(n: 2); print(a.n, b.n) }
        go()""",
        "a nested noncopyable type with a deinit",
        1,
        "1 2\nfile 2\nnet 1",
    ),
    "nested_deinit_beside_a_type_without": (
        """enum Net { struct Handle<T>: ~Copyable { let n: T; deinit { print("net", n) } } }
        struct Handle {}
        func go() { _ = Net.Handle(n: 1) }
        go()""",
        "a nested noncopyable type with a deinit",
        1,
        "net 1",
    ),
    "protocols_of_one_name": (
        """enum Outer { protocol Sized { func size() -> Int } }
        protocol Sized { func count() -> Int }
        struct Unit: Outer.Sized, Sized { func size() -> Int { 1 }; func count() -> Int { 2 } }
        print((Unit() as any Outer.Sized).size(), (Unit() as any Sized).count())""",
        "conformances to two protocols of one name",
        3,
        "1 2",
    ),
    "nested_protocol": (
        """enum Outer { protocol Sized { func size() -> Int } }
        struct Unit: Outer.Sized { func size() -> Int { 1 } }
        print((Unit() as any Outer.Sized).size())""",
        "a conformance to a nested protocol",
        2,
        "1",
    ),
}


def output_of(program):
    return subprocess.run([program], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def compile_text(write, through_text):
    """compile_text(source) gives what the program prints when it is made from emitted SIL."""
    return lambda text: output_of(through_text(write("a.swift", text + "\n")))


@pytest.mark.parametrize("case", CASES)
def test_emit_names_the_construct_and_build_is_right(case, sil, write, tmp_path):
    text, warning, line, expected = CASES[case]
    write("a.swift", text + "\n")
    errors = sil("emit", "a.swift", cwd=tmp_path).stderr
    assert warning in errors
    assert errors.startswith(f"a.swift:{line}:" if line else "a.swift:")
    result = sil("build", "--verify-each", "a.swift", "-o", "a", cwd=tmp_path)
    assert re.match(r"main: replaced \d+ of", result.stdout), result.stderr
    assert output_of(tmp_path / "a") == expected + "\n"


def test_overload_in_a_library_is_noticed(sil, write, tool, tmp_path):
    (tmp_path / "Moves.swift").write_text(
        "public protocol Mover { func go(left: Int) -> Int; func go(right: Int) -> Int }\n"
        "extension Int: Mover {\n  public func go(left: Int) -> Int { self - left }\n"
        "  public func go(right: Int) -> Int { self + right }\n}\n"
    )
    library = [tool("swiftc"), "-parse-as-library", "-emit-module", "-c", "Moves.swift"]
    subprocess.run(library, check=True, cwd=tmp_path)
    text = "import Moves\nfunc step(_ mover: some Mover) -> Int { mover.go(right: 1) }\n"
    source = write("a.swift", text + "print(step(5))")
    assert OVERLOADS in sil("emit", "--swiftc-flag=-I.", source, cwd=tmp_path).stderr


RESULT = """struct Bad: Error {}
func make(_ n: Int) -> Result<String, Bad> { n > 0 ? .success("ok") : .failure(Bad()) }
for n in 0..<2 { print((try? make(n).get()) ?? "bad") }
"""


def test_result_get_is_optimized(compile_text):
    assert compile_text(RESULT) == "bad\nok\n"


def test_result_get_beside_a_span_is_optimized(compile_text):
    text = "func count(_ all: borrowing [Int]) -> Int { all.span.count }\nprint(count([1, 2]))"
    assert compile_text(RESULT + text) == "bad\nok\n2\n"


def test_overloads_that_are_called_directly_are_optimized(compile_text):
    text = "final class Size {\n  let value: Int\n  init(width: Int) { value = width }\n"
    text += "  init(half: Int) { value = 2 * half }\n}\n"
    assert compile_text(text + "print(Size(width: 1).value, Size(half: 1).value)") == "1 2\n"


def test_words_in_comments_and_strings_mean_nothing(compile_text):
    text = r"""// We may try WhittleDiff one day.
    #if NEVER
    import WhittleDiff
    #endif
    func run(_ text: String = "sil_vtable A { /* @lifetime( ~Copyable, scope 1") {
      struct Local { var word: String { "didSet" }; var size = 2 }
      print(text, Local().word, MemoryLayout<Local>.size, "#<a> for <A.Type>, loc [clang f] @$sL_V")
    }
    run()"""
    expected = "sil_vtable A { /* @lifetime( ~Copyable, scope 1 didSet 8 "
    assert compile_text(text) == expected + "#<a> for <A.Type>, loc [clang f] @$sL_V\n"


def test_lines_of_a_default_argument_are_not_taken_for_code(compile_text):
    lines = "sil x\n) // import WhittleDiff /*\n}"
    text = f'func show(_ a: String = """\n{lines}\n""", _ b: String = #"""\n"""\n"""#) {{\n'
    assert compile_text(text + "print(a, b) }\nshow()") == lines + ' """\n'
