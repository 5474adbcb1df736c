// No loop here is made slow by a copy under `swiftc -O -wmo`. The first ones have the fixes that
// findings suggest, and the others only look like slow ones.

public enum State { case idle, collecting([Int]) }

public final class Store {
  public var state = State.collecting([])
  private var storage: [Int] = []
  public var items: [Int] {
    get { storage }
    _modify { yield &storage }
  }
}

public struct Watched {
  public var changes = 0
  public var items: [Int] = [] { didSet { changes += 1 } }
}

@inline(never) func adding(_ text: consuming String) -> String {
  text += "abcdefgh"
  return text
}

@inline(never) func sum(_ numbers: [Int]) -> Int { numbers.last ?? 0 }

public func withDefault(_ words: [String]) -> [Int: [String]] {
  var groups: [Int: [String]] = [:]
  for word in words { groups[word.utf8.count, default: []].append(word) }
  return groups
}

public func payloadTakenOut(_ n: Int, _ store: Store) {
  for i in 0..<n {
    if case .collecting(var items) = store.state {
      store.state = .idle
      items.append(i)
      store.state = .collecting(items)
    }
  }
}

public func payloadConsumed(_ n: Int) -> State {
  var state = State.collecting([])
  for i in 0..<n {
    switch consume state {
    case .collecting(var items):
      items.append(i)
      state = .collecting(items)
    case .idle: state = .idle
    }
  }
  return state
}

public func modify(_ n: Int, _ store: Store) {
  for i in 0..<n { store.items.append(i) }
}

public func observerWithoutOldValue(_ n: Int) -> Watched {
  var watched = Watched()
  for i in 0..<n { watched.items.append(i) }
  return watched
}

public func reduceInto(_ n: Int) -> String {
  (0..<n).reduce(into: "") { partial, _ in partial += "abcdefgh" }
}

public func consumingHelper(_ n: Int) -> String {
  var text = ""
  for _ in 0..<n { text = adding(consume text) }
  return text
}

public func consumedSnapshot(_ n: Int) -> Int {
  var numbers: [Int] = []
  var total = 0
  for i in 0..<n {
    let before = numbers
    total += sum(before)
    _ = consume before
    numbers.append(i)
  }
  return total + numbers.count
}

public func removedFirst(_ n: Int, _ groups: inout [String: [Int]]) {
  for i in 0..<n {
    var group = groups["main"] ?? []
    groups["main"] = nil
    group.append(i)
    groups["main"] = group
  }
}

public func removedUnderKeyComputedTwice(_ words: [String], _ groups: inout [String: [String]]) {
  for word in words {
    var group = groups[word.lowercased()] ?? []
    groups[word.lowercased()] = nil
    group.append(word)
    groups[word.lowercased()] = group
  }
}

// swiftc removes this copy itself.
public func arrayPlus(_ n: Int) -> [Int] {
  var numbers: [Int] = []
  for i in 0..<n { numbers = numbers + [i] }
  return numbers
}

public func copiedOnce(_ n: Int, _ original: [Int]) -> Int {
  var numbers = original
  for i in 0..<n { numbers.append(i) }
  return numbers.count + original.count
}

public func fewSnapshots(_ n: Int) -> Int {
  var numbers: [Int] = []
  var kept: [[Int]] = []
  for i in 0..<n {
    if i < 3 || i == n / 2 || i & (i - 1) == 0 { kept.append(numbers) }
    numbers.append(i)
  }
  return kept.count + numbers.count
}

public func newOnEachTrip(_ n: Int, _ make: () -> [Int]) -> Int {
  var total = 0
  for i in 0..<n {
    let seed = make()
    var copy = seed
    copy.append(i)
    total += sum(seed) + sum(copy)
  }
  return total
}

public func eachRowOnce(_ rows: inout [[Int]]) {
  for i in rows.indices {
    var row = rows[i]
    row.append(i)
    rows[i] = row
  }
}

public func shortPrefix(_ n: Int, _ prefix: String) -> Int {
  var total = 0
  for i in 0..<n { total += (prefix + String(i) + ".json").utf8.count }
  return total
}

@inline(never) func stir(_ n: Int, _ state: inout [Int]) -> Int {
  var total = 0
  for i in 0..<n {
    let before = state
    state[i % 4] = i
    total += sum(before)
  }
  return total
}

public func smallInTheOnlyCaller(_ n: Int) -> Int {
  var state = [n, 2, 3, 4]
  return stir(n, &state)
}

public func doubleBuffer(_ steps: Int, _ cells: inout [Int]) {
  for _ in 0..<steps {
    let old = cells
    for i in 1..<old.count { cells[i] = old[i - 1] ^ old[i] }
  }
}

public func otherElement(_ n: Int, _ rows: inout [[Int]]) -> Int {
  var total = 0
  for i in 0..<n {
    let other = rows[(i + 1) % 2]
    rows[i % 2].append(i)
    total += sum(other)
  }
  return total
}

public func sortedOnEachTrip<Value: Comparable>(_ rounds: Int, _ values: inout [Value]) {
  for _ in 0..<rounds {
    let before = values
    values.sort()
    if before.first == values.first { values.swapAt(0, 1) }
  }
}

extension State {
  mutating func add(_ value: Int) {
    switch consume self {
    case .collecting(var items):
      items.append(value)
      self = .collecting(items)
    case .idle: self = .idle
    }
  }
}

public struct Lexer { var state = State.collecting([]) }

public func payloadInMethod(_ n: Int, _ store: Store) -> Lexer {
  var lexer = Lexer()
  for i in 0..<n {
    lexer.state.add(i)
    store.state.add(i)
  }
  return lexer
}

public func slidingWindow(_ n: Int) -> [[Int]] {
  var window: [Int] = []
  var all: [[Int]] = []
  for i in 0..<n {
    window.append(i)
    if window.count > 3 { window.removeFirst() }
    all.append(window)
  }
  return all
}

public func wrapped(_ words: [String]) -> [String] {
  var line = ""
  var lines: [String] = []
  for word in words {
    let longer = line + " " + word
    if longer.utf8.count > 60 {
      lines.append(line)
      line = word
    } else {
      line = longer
    }
  }
  return lines
}

public func padded(_ text: String) -> String {
  var text = text
  while text.utf8.count < 40 { text = text + " " }
  return text
}

public func doubling(_ n: Int) -> [Int] {
  var numbers = [1]
  while numbers.count < n { numbers = numbers + numbers }
  return numbers
}

public func pathWithName(_ path: [String], _ names: [String], _ visit: ([String]) -> Void) {
  for name in names { visit(path + [name]) }
}

public func refilled(_ batches: [[Int]], _ rows: inout [[Int]]) {
  for batch in batches {
    var row = rows[0]
    row.removeAll(keepingCapacity: true)
    row.append(contentsOf: batch)
    rows[0] = row
  }
}
