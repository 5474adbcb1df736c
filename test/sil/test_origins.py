"""Types of one name from two modules, and files that may not show every subclass."""

import subprocess

NAMESAKES = """import Foundation
enum JSONEncoder {
  static func size(_ all: [Int]) -> Int { (try? Foundation.JSONEncoder().encode(all))?.count ?? 0 }
}
enum NumberFormatter {}
func same(_: Foundation.Locale, _ f: Foundation.NumberFormatter?) -> Any { f as Any }
final class Date {}
func now() -> Foundation.Date { let date = Foundation.Date(); return date }
struct String { var count: Int }
func twice(_ text: Swift.String) -> [Swift.String] { [text, text] }
struct Point { var x: Int }
func origin() -> Point { let point = Point(x: 0); return point }
"""

BASE = """class Base { func value() -> Int { 1 } }
func read(_ base: Base) -> Int { base.value() }
"""


def test_namesakes_raise_no_alarm_and_other_types_are_still_checked(sil, write):
    text = sil("emit", write("a.swift", NAMESAKES)).stdout
    result = sil("verify", "-", input=text)
    assert (result.returncode, result.stderr) == (0, "")

    wrong = "sil [ossa] @wrong : $@convention(thin) (Point) -> () {\nbb0(%p : $Point):\n"
    wrong += "  destroy_value %p\n  unreachable\n}\n"
    assert "%p is trivial" in sil("verify", "-", input=text + wrong).stderr


def test_class_with_a_standard_name_is_freed_in_order(write, prints_the_same, tool, tmp_path):
    library = """public final class Character {
      public init() {}
      deinit { print("freed") }
    }
    public func take(_ character: consuming Character) { print("taken") }
    """
    command = [tool("swiftc"), "-parse-as-library", "-emit-module", "-c"]
    subprocess.run([*command, write("Game.swift", library)], check=True, cwd=tmp_path)
    source = """import Game
    func hand(_ character: __owned Character) { take(character); print("handed") }
    hand(Character())
    """
    flags = [f"-I{tmp_path}", "-Xlinker", str(tmp_path / "Game.o")]
    assert prints_the_same(write("a.swift", source), flags=flags) == "taken\nhanded\nfreed\n"


def calls_through_the_table(sil, text):
    result = sil("opt", "-O", "-", input=text)
    assert result.returncode == 0, result.stderr
    return "class_method" in result.stdout


def test_one_file_of_a_module_keeps_its_dynamic_calls(sil, write, tool):
    files = [write("base.swift", BASE), write("other.swift", "struct Other {}\n")]
    command = [tool("swift-frontend"), "-emit-sil", "-module-name", "App"]
    command += ["-sil-stop-optzns-before-lowering-ownership", "-primary-file", *files]
    part = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert calls_through_the_table(sil, part)
    assert not calls_through_the_table(sil, sil("emit", *files).stdout)


def test_testable_module_keeps_its_dynamic_calls(sil, write):
    text = sil("emit", "--swiftc-flag=-enable-testing", write("a.swift", BASE)).stdout
    assert calls_through_the_table(sil, text)
