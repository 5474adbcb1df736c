@resultBuilder enum Lines {
  static func buildBlock(_ parts: String...) -> String { parts.joined(separator: "\n") }
}
@dynamicMemberLookup struct Echo { subscript(dynamicMember name: String) -> String { name } }
struct Adder { func callAsFunction(_ value: Int, by step: Int = 2) -> Int { value + step } }
@MainActor final class Screen { var text = "blank" }
@main struct App {
  @Lines static var page: String {
    Echo().title
    "\(Adder()(1))"
  }
  @MainActor static func main() { print(page, Screen().text) }
}
