struct Stack<Element>: Sequence {
  private var items: [Element] = []
  mutating func push(_ item: Element) { items.append(item) }
  mutating func pop() -> Element? { items.popLast() }
  func makeIterator() -> IndexingIterator<[Element]> { Array(items.reversed()).makeIterator() }
}
extension Stack where Element: Equatable {
  static func == (left: Self, right: Self) -> Bool { left.items == right.items }
}
extension Stack where Element: Comparable {
  func largest() -> Element? { self.max() }
}
func balanced(_ text: String) -> Bool {
  var open = Stack<Character>()
  for character in text {
    if character == "(" { open.push(character) } else if open.pop() == nil { return false }
  }
  return open == Stack()
}
var words = Stack<String>()
for word in ["pear", "zebra", "apple"] { words.push(word) }
print(words.largest()!, Array(words), balanced("(()())"), balanced("(()"))
