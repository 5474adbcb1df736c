protocol Source {
  associatedtype Item
  mutating func next() -> Item?
}
struct Countdown: Source {
  var remaining: Int
  mutating func next() -> Int? { remaining -= 1; return remaining < 0 ? nil : remaining }
}
struct Mapped<Base: Source, Item>: Source {
  var base: Base
  let transform: (Base.Item) -> Item
  mutating func next() -> Item? { base.next().map(transform) }
}
func drain<S: Source>(_ source: S) -> [S.Item] {
  var source = source
  var items: [S.Item] = []
  while let item = source.next() { items.append(item) }
  return items
}
print(drain(Mapped(base: Countdown(remaining: 3)) { String(repeating: "*", count: $0) }))
