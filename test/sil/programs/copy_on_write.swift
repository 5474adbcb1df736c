final class Storage {
  var items: [Int]
  init(_ items: [Int]) { self.items = items }
}
struct List {
  private var storage = Storage([])
  var items: [Int] { storage.items }
  mutating func add(_ item: Int) {
    if !isKnownUniquelyReferenced(&storage) {
      print("copying for", item)
      storage = Storage(storage.items)
    }
    storage.items.append(item)
  }
}
func run() {
  var first = List()
  first.add(1)
  var second = first
  second.add(2)
  second.add(3)
  first.add(4)
  let frozen = first
  first.add(5)
  print(first.items, second.items, frozen.items)
}
run()
