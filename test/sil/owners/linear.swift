// Each loop copies its buffer on every trip as it is written, and must not once it is optimized.
// The program prints each loop's result, and whether the bytes that it allocates grow linearly.

import Glibc

/// From count_malloc.c.
var allocated: Int { dlsym(nil, "allocated_bytes").load(as: Int.self) }

@inline(never) func measure(_ name: String, _ loop: (Int) -> Int) {
  let trips = 2000
  let before = allocated
  let result = loop(trips)
  print(name, result, allocated - before < 400 * trips ? "linear" : "quadratic")
}

final class Node { var children: [Int] = [] }
struct Log { var text = "", lines: [Int] = [] }

enum State {
  case idle, collecting([Int])
  case named(name: String, items: [Int], count: Int)

  var count: Int {
    switch self {
    case .idle: return 0
    case .collecting(let items), .named(_, let items, _): return items.count
    }
  }

  @inline(never) mutating func add(_ item: Int) {
    switch self {
    case .idle: self = .collecting([item])
    case .collecting(var items):
      items.append(item)
      self = .collecting(items)
    case .named(let name, var items, let count):
      items.append(item)
      self = .named(name: name, items: items, count: count + 1)
    }
  }
}

enum Batch<Item> {
  case open([Item]), closed([Item])

  @inline(never) mutating func add(_ item: Item) {
    switch self {
    case .open(var items):
      items.append(item)
      self = .open(items)
    case .closed: break
    }
  }
}

class Store {
  var storage: [Int] = []
  var items: [Int] {
    get { storage }
    set { storage = newValue }
  }
  var state = State.collecting([])
  var grid: [[Int]] = [[], []]
  var text = ""
  var nodes: [Node] = []
  let root = Node()
  var current = Node()
  lazy var cache: [Int] = []
}

struct Tracked<Value> {
  var storage: Value
  var writes = 0
  var value: Value {
    get { storage }
    set {
      storage = newValue
      writes += 1
    }
  }
}

struct Table {
  var rows: [[Int]] = [[], []]
  var largest = 0
  subscript(row: Int) -> [Int] {
    get { rows[row] }
    set { rows[row] = newValue }
  }
  var watched: [Int] = [] { didSet { if oldValue.count > watched.count { print("shrunk") } } }
  var announced: [Int] = [] { willSet { largest = max(largest, newValue.count) } }
}

struct Point: Hashable { var x: Int, y: Int }
enum Registry { nonisolated(unsafe) static var names: [Int] = [] }

@inline(never) func adding(_ log: Log, _ text: String) -> Log {
  var result = log
  result.text += text
  return result
}
func addingTwice(_ log: Log) -> Log { adding(adding(log, "abcd"), "efgh") }
@inline(never) func appended(_ items: [Int], _ item: Int) -> [Int] { items + [item] }

extension Log {
  @inline(never) mutating func note(_ line: Int) {
    text += "abcdefgh"
    lines.append(line)
  }
  func noting(_ line: Int) -> Log {
    var copy = self
    copy.note(line)
    return copy
  }
}

measure("if case") { n in
  var state = State.collecting([])
  for i in 0..<n {
    if case .collecting(var items) = state {
      items.append(i)
      state = .collecting(items)
    }
  }
  return state.count
}
measure("switch in a method") { n in
  var first = State.idle, second = State.named(name: "a", items: [], count: 0)
  for i in 0..<n {
    first.add(i)
    second.add(i)
  }
  return first.count + second.count
}
measure("generic payload of objects") { n in
  var batch = Batch<Node>.open([])
  for _ in 0..<n { batch.add(Node()) }
  if case .open(let nodes) = batch { return nodes.count }
  return 0
}
measure("payload in a property") { n in
  let store = Store()
  for i in 0..<n {
    guard case .collecting(var items) = store.state else { continue }
    items.append(i)
    store.state = .collecting(items)
  }
  return store.state.count
}
measure("locals that swiftc keeps in registers") { n in
  var items: [Int] = [], table = Table(), i = 0
  while i < n {
    var copy = items
    copy.append(i)
    items = copy
    table.announced.append(i)
    i += 1
  }
  return items.count + table.largest
}
measure("optional") { n in
  var optional: Set<Int>? = []
  for i in 0..<n {
    if var set = optional {
      set.insert(i)
      optional = set
    }
  }
  return optional!.count
}
measure("dictionary") { n in
  var groups: [Int: [Int]] = [0: []]
  for i in 0..<n {
    var first = groups[0]!
    first.append(i)
    groups[0] = first
    var second = groups[i % 2 + 1] ?? []
    second.append(i)
    groups[i % 2 + 1] = second
    var third = groups[3, default: []]
    third.append(i)
    groups[3] = third
    if var fourth = groups[4] {
      fourth.append(i)
      groups.updateValue(fourth, forKey: 4)
    } else {
      groups[4] = []
    }
  }
  return groups.values.reduce(0) { $0 + $1.count }
}
measure("dictionary of structs") { n in
  var logs = [Point(x: 0, y: 0): Log()]
  let key = Point(x: 0, y: 0)
  for i in 0..<n {
    var log = logs[key]!
    log.text += "abcdefgh"
    log.lines.append(i)
    logs[key] = log
  }
  return logs[key]!.lines.count
}
measure("dictionary of objects") { n in
  var groups: [String: [Node]] = [:]
  for _ in 0..<n {
    var group = groups["all"] ?? []
    group.append(Node())
    groups["all"] = group
  }
  return groups["all"]!.count
}
measure("dictionary and plus") { n in
  var groups: [String: [Int]] = [:]
  for i in 0..<n { groups["all"] = (groups["all"] ?? []) + [i] }
  return groups["all"]!.count
}
measure("row") { n in
  var grid = [[Int]](repeating: [Int](repeating: 0, count: n), count: 2)
  for i in 0..<n {
    var row = grid[i % 2]
    for j in 0..<2 where i > j { row[i - j] += i }
    grid[i % 2] = row
  }
  return grid[0].reduce(0, +)
}
measure("top of a stack") { n in
  var stack: [[Int]] = [[], []]
  for i in 0..<n {
    var top = stack[stack.count - 1]
    top.append(i)
    stack[stack.count - 1] = top
  }
  return stack[1].count
}
measure("properties") { n in
  let store = Store()
  for i in 0..<n {
    store.items.append(i)
    store.cache.append(i)
    var row = store.grid[1]
    row.append(i)
    store.grid[1] = row
    store.text = store.text + "abcdefgh"
  }
  return store.items.count + store.cache.count + store.grid[1].count + store.text.utf8.count
}
measure("properties of properties") { n in
  let store = Store()
  store.nodes = [Node()]
  for i in 0..<n {
    store.root.children = store.root.children + [i]
    store.current.children = store.current.children + [i]
    var children = store.nodes[0].children
    children.append(i)
    store.nodes[0].children = children
  }
  return store.root.children.count + store.current.children.count + store.nodes[0].children.count
}
measure("accessors of structs") { n in
  var tracked = Tracked(storage: [Int]()), table = Table()
  for i in 0..<n {
    tracked.value.append(i)
    table[1].append(i)
    table.announced.append(i)
  }
  return tracked.writes + table[1].count + table.largest
}
measure("observer that counts the old value") { n in
  var table = Table()
  for i in 0..<n { table.watched.append(i) }
  return table.watched.count
}
measure("snapshots that are glanced at") { n in
  var items = [Int](repeating: 1, count: n), total = 0
  for i in 1..<n {
    let head = items[..<i]
    items[i] = i
    total += head.last!
    let before = items
    items.append(i)
    total += before.isEmpty ? 0 : items.count - before.count
  }
  return total
}
measure("static") { n in
  for i in 0..<n {
    var names = Registry.names
    names.append(i)
    Registry.names = names
  }
  return Registry.names.count
}
measure("captured") { n in
  var text = "", items: [Int] = []
  let escaping = [{ (i: Int) in items = items + [i] }]
  (0..<n).forEach { _ in text = text + "abcdefgh" }
  for i in 0..<n { escaping[0](i) }
  return text.utf8.count + items.count
}
measure("plus") { n in
  var text = "", items: [Int] = [], other: ContiguousArray<Int> = [], nodes: [Node] = []
  for i in 0..<n {
    text = text + "\(i)" + ", "
    items = items + [i]
    if i % 2 == 0 { other = other + [i] } else { nodes = nodes + [Node()] }
  }
  return text.utf8.count + items.count + other.count + nodes.count
}
measure("union") { n in
  var set = Set<Int>()
  for i in 0..<n { set = set.union([i]) }
  return set.count
}
measure("reduce") { n in
  let separator = String(n)
  let text = (0..<n).reduce("") { partial, _ in partial + separator }
  let words = Array(repeating: "abcdefgh", count: n).reduce("", +)
  let counts = (0..<n).reduce([Int: Int]()) { partial, i in
    var next = partial
    next[i] = i
    return next
  }
  return text.utf8.count + words.utf8.count + counts.count
}
measure("helpers") { n in
  var log = Log(), items: [Int] = []
  for i in 0..<n {
    log = adding(log, "abcdefgh")
    log = addingTwice(log)
    log = log.noting(i)
    items = appended(items, i)
  }
  return log.text.utf8.count + log.lines.count + items.count
}
