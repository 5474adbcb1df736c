struct Library {
  struct Book: Codable, Equatable { let title: String; var year: Int? }
  fileprivate enum Shelf { case near, far }
  typealias Index = [String: Book]
  private var index: Index = [:]
  private func shelf(_ book: Book) -> Shelf { book.year == nil ? .far : .near }
  mutating func add(_ book: Book) -> String { index[book.title] = book; return "\(shelf(book))" }
}
private extension Array where Element == Int {
  var second: Int? { count > 1 ? self[1] : nil }
}
infix operator <>: AdditionPrecedence
func <> (left: String, right: String) -> String { left + "/" + right }
func run() {
  var library = Library()
  func add(_ title: String, _ year: Int? = nil) -> String { library.add(.init(title: title, year: year)) }
  print(add("a", 1999) <> add("b"), [4, 5].second!, Library.Book(title: "c"))
}
run()
