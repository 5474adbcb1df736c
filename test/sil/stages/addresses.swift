// Copies through memory, constant tables and parameter packs.
final class Noisy {
  let name: String
  init(_ name: String) { self.name = name }
  deinit { print("deinit", name) }
}
struct Pair<T> {
  var first: T
  var second: T
  var tag: Int
}
final class Settings {
  var depth: Int
  init(depth: Int) { self.depth = depth }
  nonisolated(unsafe) static let shared = Settings(depth: 3)
}
enum Planet: String { case mercury, venus, earth, mars }

func keep<T>(_ value: __owned T) -> T { value }
func swapped<T>(_ pair: __owned Pair<T>) -> Pair<T> {
  Pair(first: pair.second, second: pair.first, tag: pair.tag)
}
func exchange<T>(_ left: inout T, _ right: inout T) {
  let saved = left
  left = right
  right = saved
}
func lastWord<T>(_ value: __owned T) -> T {
  let result = value
  print("between")
  return result
}
func twice(_ body: () -> Void) {
  body()
  body()
}
func show<T>(_ value: T) {
  let copy = value
  twice { print(type(of: copy)) }
}
func primes() -> [Int] { [2, 3, 5, 7] }
func weights() -> [Double] { [0.5, 1.5] }
func around(_ middle: Int) -> [Int] { [0, middle, 9] }

func describe<each T>(_ item: repeat each T) -> [String] {
  var names: [String] = []
  for value in repeat each item { names.append("\(type(of: value))") }
  return names
}
func echo<each T>(_ item: repeat each T) -> (repeat each T) { (repeat each item) }

func forwardAll<T>(_ value: T) -> [String] { describe(value, 1) }

func run() {
  Settings.shared.depth += 1
  print(Settings.shared.depth, forwardAll(Noisy("packed")))
  print(keep(Noisy("kept")).name)
  let pair = swapped(Pair(first: Noisy("one"), second: Noisy("two"), tag: 3))
  print(pair.first.name, pair.second.name, pair.tag)
  var left = Noisy("left")
  var right = Noisy("right")
  exchange(&left, &right)
  print(left.name, right.name, lastWord(Noisy("word")).name)
  show(Noisy("shown"))
  var changed = primes()
  changed[0] = 11
  changed.append(13)
  print(changed, primes(), weights(), around(4))
  print(Planet(rawValue: "earth") as Any, Planet(rawValue: "pluto") as Any)
  print(describe(1, "two", Noisy("three")))
  let echoed = echo(Noisy("echo"), 2)
  print(echoed.0.name, echoed.1)
}
run()
