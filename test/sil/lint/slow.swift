// Each loop here is quadratic under `swiftc -O -wmo`. A comment `FINDS: cause owner` marks the line
// of its finding, and `OWNER: name` the line that is shown for the second owner.
import Foundation

public enum State { case idle, collecting([Int]) }

public final class Store {
  private var storage: [Int] = []
  public var items: [Int] {
    get { storage }
    set { storage = newValue }  // OWNER: store.storage
  }
  public var log: [Int] = []  // OWNER: self.log

  @inline(never) func record(_ value: Int) {
    var copy = log
    copy.append(value)
    log = copy
  }
}

public struct Watched {
  public var items: [Int] = [] {
    didSet { if oldValue.count > items.count { print("shrunk") } }  // OWNER: watched.items
  }
}

public struct Log { var text = "" }

@inline(never) func adding(_ log: Log, _ text: String) -> Log {  // OWNER: log.text
  var result = log
  result.text += text
  return result
}

public func groups(_ words: [String]) -> [Int: [String]] {
  var groups: [Int: [String]] = [:]  // OWNER: groups[…]
  for word in words {
    var group = groups[word.utf8.count] ?? []
    group.append(word)  // FINDS: copy-out groups[…]
    groups[word.utf8.count] = group
  }
  return groups
}

public func genericGroups<Key: Hashable>(_ keys: [Key]) -> [Key: [Key]] {
  var groups: [Key: [Key]] = [:]
  for key in keys {
    var group = groups[key] ?? []
    group.append(key)  // FINDS: copy-out groups[…]
    groups[key] = group
  }
  return groups
}

public func row(_ n: Int) -> [[Int]] {
  var grid = [[Int]](repeating: [Int](repeating: 0, count: n), count: 2)
  for i in 0..<n where i % 3 != 2 {
    var row = grid[i % 2]
    row[i] = i  // FINDS: copy-out grid[…]
    grid[i % 2] = row
  }
  return grid
}

public func payload(_ n: Int) -> State {
  var state = State.collecting([])  // OWNER: state
  for i in 0..<n {
    if case .collecting(var items) = state {
      items.append(i)  // FINDS: enum-payload state
      state = .collecting(items)
    }
  }
  return state
}

public func accessors(_ n: Int, _ store: Store) {
  for i in 0..<n {
    store.items.append(i)  // FINDS: get-set store.storage
  }
}

public func observer(_ n: Int) -> Watched {
  var watched = Watched()
  for i in 0..<n {
    watched.items.append(i)  // FINDS: observer watched.items
  }
  return watched
}

public func inMethod(_ n: Int, _ store: Store) {
  var i = 0
  while i < n {
    store.record(i)  // FINDS: copy-out self.log
    i += 1
  }
}

public func slice(_ n: Int) -> Int {
  var numbers = [Int](repeating: 1, count: n)
  for i in 1..<n {
    let head = numbers[..<i]  // OWNER: head
    numbers[i] = i  // FINDS: slice head
    if head.last! < 0 { return 0 }
  }
  return numbers.count
}

public func snapshot(_ n: Int) -> Int {
  var seen = Set(0..<n)
  var total = 0
  for i in 0..<n {
    let before = seen
    seen.remove(i)  // FINDS: snapshot before
    total += before.contains(i + 1) ? 1 : 0
  }
  return total + seen.count
}

public func history(_ n: Int) -> [Data] {
  var history: [Data] = []
  var data = Data()
  (0..<n).forEach { i in
    data.append(UInt8(truncatingIfNeeded: i))  // FINDS: snapshot history[…]
    history.append(data)
  }
  return history
}

public func plus(_ n: Int) -> String {
  var text = ""
  for _ in 0..<n {
    text = text + "abcdefgh"  // FINDS: operator text
  }
  return text
}

public func reduce(_ n: Int) -> String {
  (0..<n).reduce("") { partial, _ in
    partial + "abcdefgh"  // FINDS: reduce partial
  }
}

public func helper(_ n: Int) -> Log {
  var log = Log()
  for _ in 0..<n {
    log = adding(log, "abcdefgh")  // FINDS: helper log.text
  }
  return log
}

public func scratch(_ n: Int, _ score: ([Int]) -> Int) -> Int {
  let board = Array(0..<n)
  var best = 0
  for i in 0..<n {
    var trial = board
    trial[i] = -1  // FINDS: scratch-copy board
    best = max(best, score(trial))
  }
  return best
}

public func innerLoopOnly(_ rounds: Int, _ n: Int) -> Int {
  var total = 0
  for _ in 0..<rounds {
    total += collect(n)
  }
  return total
}

@inline(never) func collect(_ n: Int) -> Int {
  var optional: [Int]? = []
  var previous: [Int] = []
  for i in 0..<n {
    optional!.append(i + previous.count)  // FINDS: snapshot previous
    previous = optional!
  }
  return previous.count
}

public enum Registry { nonisolated(unsafe) public static var names: [String] = [] }

public func global(_ n: Int) {
  for i in 0..<n {
    var names = Registry.names
    names.append(String(i))  // FINDS: copy-out Registry.names
    Registry.names = names
  }
}

public func inoutRows(_ n: Int, _ rows: inout [[Int]]) {
  for i in 0..<n {
    var row = rows[0]
    row.append(i)  // FINDS: copy-out rows[…]
    rows[0] = row
  }
}

@inline(never) func times(_ n: Int, _ body: (Int) -> Void) {
  for i in 0..<n { body(i) }
}

public func inClosure(_ n: Int, _ store: Store) {
  times(n) { i in
    store.items.append(i)  // FINDS: get-set store.storage
  }
}

public final class Cache { public lazy var items: [Int] = [] }

public func lazyProperty(_ n: Int, _ cache: Cache) {
  for i in 0..<n {
    cache.items.append(i)  // FINDS: lazy cache.items
  }
}

@inline(never) func changed<Value>(_ value: Value, _ change: (inout Value) -> Void) -> Value {
  var copy = value
  change(&copy)
  return copy
}

public func genericHelper(_ n: Int, _ logs: inout [Log]) {
  for _ in 0..<n {
    logs[0] = changed(logs[0]) { $0.text += "abcdefgh" }  // FINDS: helper value.text
  }
}

public func unionForOneCall(_ n: Int, _ test: (Set<Int>) -> Bool) -> Int {
  var seen = Set<Int>()
  for i in 0..<n {
    if test(seen.union([-i])) { break }  // FINDS: scratch-copy seen
    seen.insert(i)
  }
  return seen.count
}

public func restartedSearch(_ numbers: inout [Int]) {
  search: while true {
    for (index, number) in numbers.enumerated() where number < 0 {
      numbers[index] = 0  // FINDS: iteration None
      continue search
    }
    break
  }
}

public final class Controller {
  public weak var store: Store?

  public func fill(_ n: Int) {
    for i in 0..<n {
      guard let store else { return }
      store.items.append(i)  // FINDS: get-set store.storage
    }
  }
}

public func cappedUndo(_ n: Int) -> Int {
  var lines: [Int] = []
  var undo: [[Int]] = []
  for i in 0..<n {
    undo.append(lines)
    if undo.count > 10 { undo.removeFirst() }
    lines.append(i)  // FINDS: snapshot undo[…]
  }
  return lines.count + undo.count
}

public func topOfStack(_ n: Int, _ stack: inout [[Int]]) {
  for i in 0..<n {
    var top = stack.last!
    top.append(i)  // FINDS: copy-out stack[…]
    stack[stack.count - 1] = top
  }
}

public func subtracting(_ n: Int) -> Set<Int> {
  var open = Set(0..<n)
  for i in 0..<n {
    open = open.subtracting([i])  // FINDS: operator open
  }
  return open
}

public func largeLiteral(_ n: Int, _ test: ([Int]) -> Bool) {
  let table = [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0,
    1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1,
    2, 3, 4, 5, 6, 7, 8, 9,
  ]
  for i in 0..<n {
    var trial = table
    trial[0] = i  // FINDS: scratch-copy table
    if test(trial) { return }
  }
}

public func startsAsChunk(_ n: Int, _ chunk: Data) -> [Data] {
  var bodies = [chunk]
  for _ in 0..<n {
    var body = bodies[0]
    body.append(chunk)  // FINDS: copy-out bodies[…]
    bodies[0] = body
  }
  return bodies
}
