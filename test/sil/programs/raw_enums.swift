enum Suit: String, CaseIterable { case clubs, hearts = "♥", spades }
enum Level: Int, Comparable {
  case low = 1, high = 10
  static func < (left: Level, right: Level) -> Bool { left.rawValue < right.rawValue }
}
struct Style: OptionSet {
  let rawValue: UInt8
  static let bold = Style(rawValue: 1)
  static let italic = Style(rawValue: 2)
}
struct Point: Hashable { var x = 0, y = 0 }
enum Token: Hashable { case word(String), number(Int), end }
let style: Style = [.bold, .italic]
print(Suit.allCases.map(\.rawValue), Suit(rawValue: "♥") as Any, Level(rawValue: 10)! > .low)
print(style.contains(.italic), Set([Point(), Point(x: 0), Point(y: 1)]).count, Token.word("a") == .end)
