// Each `grow…` function has a second owner that Whittle removes, so under -O its body is put in
// beside code that swiftc has optimized in the belief that it saw the whole module.
enum Bag { case empty, items([Int]) }

struct Offset { var x: Int, y: Int; init(both: Int) { x = both; y = both + 1 } }
private enum Settings {
  // swiftc -O works these out and drops their initializers, which must not run later.
  static var counter = Offset(both: 3)
  static var zeroed = Offset(both: -1).y
  static let origin = Offset(both: 10)
  static let names = ["a", "b"].map { $0 + "!" }
}
private func next() -> Int { Settings.counter.x += 1; Settings.zeroed += 1; return Settings.counter.x }

func growFromGlobals(_ n: Int) -> [Int] {
  var bag = Bag.items([])
  for _ in 0..<n {
    if case .items(var all) = bag {
      all.append(next() + Settings.origin.y + Settings.zeroed + Settings.names.count)
      bag = .items(all)
    }
  }
  if case .items(let all) = bag { return all }
  return []
}

// Only optimized code uses this type and its conformances, so swiftc -O makes no metadata of them.
private struct Key: Hashable, CustomStringConvertible {
  let number: Int
  var description: String { "key \(number)" }
}
@inline(__always) private func same<T: Equatable>(_ a: T, _ b: T) -> Bool { a == b }
private func label(_ number: Int) -> Int { same(Key(number: number), Key(number: 1)) ? 7 : 0 }

class Shape {
  func neverOverridden() -> Int { 1 }
  func neverCalled() -> Int { 2 }
  func corners() -> Int { 0 }
  let sides = 5
}
final class Square: Shape { override func corners() -> Int { 4 } }
protocol Weighted { func unused() -> Int; func weight() -> Int }
extension Square: Weighted { func unused() -> Int { 8 }; func weight() -> Int { 9 } }
extension Int: Weighted { func unused() -> Int { 0 }; func weight() -> Int { self } }

final class Collector: CustomStringConvertible {
  private var bag = Bag.items([])
  var description: String { "\(bag)" }

  func growThroughTables(_ shapes: [Shape], _ weighted: any Weighted) {
    for shape in shapes {
      let corners = shape.corners()
      let value = corners + shape.neverOverridden() + shape.sides + weighted.weight()
      let total = value + label(corners / 4)
      if case .items(var all) = bag { all.append(total); bag = .items(all) }
    }
  }
}

struct TooMany: Error {}
func growLater(_ n: Int) async throws -> Int {
  var text = ""
  for index in 0..<n {
    await Task.yield()
    if index == 50 { throw TooMany() }
    text = text + "abcdefghijklmnopqrstuvwxyz"
  }
  return text.utf8.count
}

func growAny<T>(_ values: [T]) -> [T] {
  var all: [T] = []
  for value in values { all = all + [value] }
  return all
}

_ = next()
print(growFromGlobals(3), Settings.counter, Settings.zeroed)
let collector = Collector()
collector.growThroughTables([Shape(), Square()], CommandLine.argc > 9 ? 1 : Square())
print(collector, growAny([1, 2]), growAny(["x"]))
print(try await growLater(3), (try? await growLater(60)) ?? -1)
let rounds = 4
var line = ""
for _ in 0..<rounds { line = line + "0123456789" }
print(line)
