// Each case looks like a copy, a mutation and a store back, but something can see the original in
// between, or the store goes elsewhere or may not happen.

struct Failure: Error {}
enum State { case idle, collecting([Int]), pair([Int], Tracer) }

final class Tracer {
  let name: String
  let action: () -> Void
  init(_ name: String, _ action: @escaping () -> Void = {}) {
    self.name = name
    self.action = action
  }
  deinit {
    print("free", name)
    action()
  }
}

class Store {
  var items = [1, 2]
  var grid = [[1], [2]]
  var table = [0: [1], 1: [2]]
  var next: Store?
  var watched = [1] {
    willSet { print("will", watched, newValue) }
    didSet { print("did", oldValue, watched) }
  }
  var capped: [Int] {
    get { items }
    set { if newValue.count < 3 { items = newValue } }
  }
  var crossed: [Int] {
    get { grid[0] }
    set { grid[1] = newValue }
  }
  var overridden: [Int] {
    get { items }
    set { items = newValue }
  }
  var cursor = 0
  var advancing: Int {
    cursor = 1 - cursor
    return cursor
  }
}
final class Ignoring: Store {
  override var overridden: [Int] {
    get { items }
    set {}
  }
}

enum Shared {
  nonisolated(unsafe) static var items = [1, 2]
  nonisolated(unsafe) static var table = [Spy(id: 0): [1]]
  nonisolated(unsafe) static var seen: [[Int]] = []
  nonisolated(unsafe) static var late = items.count
}

struct Spy: Hashable, CustomStringConvertible, Sequence, IteratorProtocol {
  var id: Int
  func hash(into hasher: inout Hasher) {
    if Shared.items.isEmpty { print("hashing sees nothing") }
    hasher.combine(id)
  }
  var description: String { "\(Shared.items)" }
  mutating func next() -> Int? {
    id -= 1
    return id < 0 ? nil : Shared.items.count
  }
}

struct Spies: Sequence {
  func makeIterator() -> Spy { Spy(id: 1) }
}

final class Probe: Hashable {
  var id = 0
  static func == (first: Probe, second: Probe) -> Bool { first.id == second.id }
  func hash(into hasher: inout Hasher) { hasher.combine(id) }
}

struct Pair { var first = [1], second = [2] }

struct Resource: ~Copyable {
  var items = [1]
  deinit { print("deinit sees", items) }
}

@inline(never) func opaque<Value>(_ value: Value) -> Value { value }
@inline(never) func fail(if condition: Bool) throws { if condition { throw Failure() } }
@inline(never) func adding(_ items: [Int], _ item: Int) -> [Int] {
  var result = items
  result.append(item)
  return result
}
@inline(never) func addingOrThrowing(_ items: [Int]) throws -> [Int] {
  var result = items
  result.append(0)
  try fail(if: result.count > 2)
  return result
}
@inline(never) func addingAndLooking(_ items: [Int]) -> [Int] {
  var result = items
  result.append(0)
  result.append(Shared.items.count)
  return result
}
@inline(never) func joining(_ first: [Int], _ second: [Int]) -> ([Int], [Int]) {
  (first + [0], second + [1])
}

@inline(never) func throwing(_ state: inout State) throws {
  if case .collecting(var items) = state {
    items.append(3)
    try fail(if: true)
    state = .collecting(items)
  }
}
@inline(never) func earlyExit(_ items: inout [Int]) {
  for i in 0..<4 {
    var copy = items
    copy.append(i)
    if i == 1 { continue }
    if i == 3 { return }
    items = copy
  }
}
@inline(never) func deferred(_ items: inout [Int]) {
  var copy = items
  do {
    defer { print(items) }
    copy.append(3)
  }
  items = copy
}

func exits() {
  var state = State.collecting([1, 2])
  try? throwing(&state)
  print(state)
  var items = [1]
  earlyExit(&items)
  deferred(&items)
  do { items = try addingOrThrowing(items) } catch { print("kept", items) }
  let sum = try? [1, 2].reduce("a") { text, item in
    try fail(if: item == 2)
    return text + "b"
  }
  print(items, sum as Any, (0..<3).reduce([9]) { $0 + [$1] + $0 })
}

func otherPlaces(_ store: Store, _ other: Store) {
  var grid = opaque([[1], [2], [3]])
  var index = opaque(0)
  var row = grid[index]
  row.append(4)
  index += 1
  grid[index] = row
  var carried = [0]
  for i in 0..<3 {
    grid[i] = carried
    carried = grid[i]
    carried.append(i)
  }
  var table = opaque(["a": [1], "b": [2]])
  var key = opaque("a")
  var entry = table[key]!
  entry.append(3)
  key = "b"
  table[key] = entry
  var second = table["a"]!
  second.append(5)
  print(table.updateValue(second, forKey: "a")!, table["b"]!, grid)

  var holder = store
  var items = holder.items
  items.append(3)
  holder = other
  holder.items = items
  store.next = store
  var linked = store.next!.items
  linked.append(4)
  store.next = other
  store.next!.items = linked
  var moving = store.grid[store.advancing]
  moving.append(5)
  store.grid[store.advancing] = moving
  print(store.items, other.items, store.grid)
}

func aliases(_ store: Store, _ alias: Store) {
  var items = store.items
  items.append(3)
  items.append(alias.items.count)
  store.items = items
  var row = store.grid[0]
  row.append(1)
  row.append(alias.grid[opaque(0)].count)
  store.grid[0] = row
  let snapshot = store.table
  var entry = store.table[0]!
  entry.append(7)
  store.table[0] = entry
  print(store.items, store.grid, snapshot[0]!, store.table[0]!)

  var local = opaque([1, 2])
  let look = opaque({ local.count })
  var copy = local
  copy.append(3)
  copy.append(look())
  local = copy
  local = local + local
  local = adding(local, local.count)
  let kept = local
  local = adding(local, 0)
  print(local, kept, joining(kept, kept))
  var pair = (opaque([1]), opaque([2]))
  pair = joining(pair.1, pair.0)
  pair = joining(pair.0, pair.0)
  print(pair)
}

func accessors(_ store: Store, _ subclass: Store) {
  store.watched.append(2)
  store.capped.append(3)
  store.crossed.append(4)
  subclass.overridden.append(5)
  print(store.items, store.grid, subclass.items)
}

func callbacks() {
  var items = Shared.items
  items.append(3)
  items.append(Shared.late)
  Shared.items = items
  var hashed = Shared.items
  hashed.append(4)
  Shared.table[Spy(id: 1)] = []
  Shared.items = hashed
  var described = Shared.items
  described.append(5)
  let text = "\(Spy(id: 0))"
  Shared.items = described
  Shared.items = Shared.items + Spy(id: 1)
  var iterated = Shared.items
  iterated.append(contentsOf: Spy(id: 1))
  Shared.items = iterated
  var filled = Shared.items
  filled.insert(contentsOf: Array(Spies()), at: 0)
  filled.append(contentsOf: Spies())
  Shared.items = filled
  var sorted = Shared.items
  sorted.sort { ($0 > $1) != Shared.items.isEmpty }
  Shared.items = sorted
  Shared.items = addingAndLooking(Shared.items)
  var tracer: Tracer? = Tracer("looking") { Shared.seen.append(Shared.items) }
  var released = Shared.items
  released.append(tracer!.name.utf8.count)
  tracer = nil
  Shared.items = released
  print(text, Shared.items, Shared.seen)
}

@inline(never) func removing(_ tracers: inout [Tracer]) {
  var copy = tracers
  copy.removeLast()
  print("removed")
  tracers = copy
}
@inline(never) func replacing(_ groups: inout [[Tracer]]) {
  var copy = groups[0]
  copy.append(Tracer("appended"))
  copy[0] = Tracer("replacement")
  print("replaced")
  groups[0] = copy
}
@inline(never) func choosing(_ groups: inout [Int: [Tracer]], _ keeps: Bool) {
  let old = groups[0]
  var copy = keeps ? old ?? [] : []
  copy.append(Tracer("chosen"))
  print("chose")
  groups[0] = copy
}
@inline(never) func dropping(_ state: inout State) {
  if case .pair(var items, _) = state {
    items.append(1)
    print("dropping")
    state = .collecting(items)
  }
}
@inline(never) func overwriting(_ resource: inout Resource) {
  var items = resource.items
  items.append(2)
  resource = Resource(items: items)
}

func deinits() {
  var tracers = [Tracer("first"), Tracer("second")]
  removing(&tracers)
  var groups = [[Tracer("replaced")]]
  replacing(&groups)
  var table = [0: [Tracer("unchosen")]]
  choosing(&table, false)
  var state = State.pair([], Tracer("sibling"))
  dropping(&state)
  var resource = Resource()
  overwriting(&resource)
  withExtendedLifetime((tracers, groups, table, state)) { print("done") }
  _ = consume resource
  tracers = []
  groups = []
  table = [:]
}

@inline(never) func growingFirst(_ pair: Pair) -> Pair {
  var result = pair
  result.first.append(3)
  return result
}

@inline(never) func interleaved(_ stores: inout [Store]) {
  var all = stores
  var items = stores[0].items
  let first = stores[0]
  all.append(first)
  items.append(3)
  first.items = items
  stores = all

  var pair = Pair(), crossed = Pair()
  crossed.first = pair.second
  pair = growingFirst(crossed)
  print(pair)
}

func dictionaries() {
  var probed = [Probe(): [1]]
  let probe = Probe()
  var found = probed[probe]!
  found.append(2)
  probe.id = 1
  probed[probe] = found
  print(probed[Probe()]!)
  // The two keys are equal, and the dictionary keeps the first.
  var names = ["e\u{301}": [1]]
  var entry = names["\u{e9}"]!
  entry.append(2)
  names["\u{e9}"] = entry
  var numbers = [Double.nan: [1]]
  var missing = numbers[.nan] ?? []
  missing.append(2)
  numbers[.nan] = missing
  var many = Dictionary(uniqueKeysWithValues: (0..<48).map { ($0, [$0]) })
  let order = Array(many.keys)
  for key in 0..<48 { many[key] = many[key, default: []] + [key] }
  print(names.keys.first!.utf8.count, numbers.values.map(\.[0]).sorted(), order == Array(many.keys))
}

exits()
otherPlaces(Store(), Store())
let store = Store()
aliases(store, store)
accessors(Store(), Ignoring())
callbacks()
deinits()
dictionaries()
var stores = [Store()]
interleaved(&stores)
print(stores.map(\.items))
