struct LRU<Key: Hashable, Value> {
  private final class Node {
    let key: Key
    var value: Value
    var next: Node?
    weak var previous: Node?
    init(_ key: Key, _ value: Value) {
      self.key = key
      self.value = value
    }
    deinit { print("evict \(key)") }
  }
  private var map: [Key: Node] = [:]
  private var head: Node?
  private var tail: Node?
  let capacity: Int
  init(capacity: Int = 2) { self.capacity = capacity }
  subscript(key: Key) -> Value? {
    get { map[key]?.value }
    set {
      guard let newValue else { return }
      let node = Node(key, newValue)
      node.next = head
      head?.previous = node
      head = node
      if tail == nil { tail = node }
      map[key] = node
      if map.count > capacity, let last = tail {
        tail = last.previous
        tail?.next = nil
        map[last.key] = nil
      }
    }
  }
}
var cache = LRU<String, Int>()
for (i, k) in ["a", "b", "c", "d"].enumerated() { cache[k] = i }
print(cache["a"] as Any, cache["d"] ?? -1)
struct Countdown: Sequence, IteratorProtocol {
  var n: Int
  mutating func next() -> Int? {
    defer { n -= 1 }
    return n > 0 ? n : nil
  }
}
print(Countdown(n: 4).lazy.map { $0 * 2 }.filter { $0 > 2 }.reduce(0, +))
struct Ring<E>: RandomAccessCollection, MutableCollection, ExpressibleByArrayLiteral {
  private var items: [E]
  init(arrayLiteral elements: E...) { items = elements }
  var startIndex: Int { 0 }
  var endIndex: Int { items.count }
  subscript(i: Int) -> E {
    get { items[i] }
    set { items[i] = newValue }
  }
}
extension Ring where E: Equatable {
  static func == (left: Self, right: Self) -> Bool { left.items == right.items }
}
var ring: Ring = [3, 1, 2]
ring.sort()
print(Array(ring), ring == [1, 2, 3])
extension Array where Element: Numeric { var total: Element { reduce(0, +) } }
extension Collection {
  subscript(safe i: Index) -> Element? { indices.contains(i) ? self[i] : nil }
}
print([1, 2].total, [1][safe: 3] as Any)
