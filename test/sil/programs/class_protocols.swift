protocol Listener: AnyObject { func heard(_ word: String) }
protocol Makeable { init(); static var label: String { get } }
extension Makeable { static var label: String { "thing" } }
class Box<Content>: Listener, Makeable, CustomStringConvertible {
  var contents: [Content] = []
  required init() {}
  func heard(_ word: String) { print("box", word) }
  func add(_ item: Content, times: Int = max(1, 2)) { contents += Array(repeating: item, count: times) }
  func add(all items: Content...) { contents += items }
  var description: String { "\(contents)" }
  private func secret() -> Int { contents.count }
  static func == (left: Box, right: Box) -> Bool { left.secret() == right.secret() }
}
final class WordBox: Box<String> {
  override func heard(_ word: String) { add(word); super.heard(word) }
}
private class Hub {
  weak var listener: (any Listener)?
  var handlers: [String: (inout Int) throws -> Void] = [:]
  func send(_ word: String) { listener?.heard(word) }
}
struct Ring<Element>: RandomAccessCollection, ExpressibleByArrayLiteral {
  let items: [Element]
  init(arrayLiteral items: Element...) { self.items = items }
  var startIndex: Int { 0 }
  var endIndex: Int { items.count }
  subscript(index: Int) -> Element { items[(index + 1) % items.count] }
}
enum `Default` { case `switch`, value(limit: Int = 3) }
func make<T: Makeable>(_ type: T.Type) -> T { print(type.label); return T() }
func run() throws {
  let hub = Hub()
  let box = make(WordBox.self)
  hub.listener = box
  hub.send("hello")
  (box as Box<String>).add(all: "a", "b")
  hub.handlers["double"] = { $0 *= 2 }
  var number = 4
  try hub.handlers["double"]?(&number)
  print(box, number, box == box, Array([1, 2, 3] as Ring), Default.switch, Default.value())
}
try run()
