enum ParseError: Error, Equatable { case empty, badDigit(Character, at: Int) }
final class Log {
  var lines: [String] = []
  deinit { print("log:", lines) }
}
func parse(_ text: String, _ log: Log) throws -> Int {
  defer { log.lines.append(text) }
  guard !text.isEmpty else { throw ParseError.empty }
  var value = 0
  for (offset, character) in text.enumerated() {
    guard let digit = character.wholeNumberValue else { throw ParseError.badDigit(character, at: offset) }
    value = value * 10 + digit
  }
  return value
}
func run() {
  let log = Log()
  for text in ["12", "", "4x"] {
    do { print(try parse(text, log)) } catch ParseError.empty { print("empty") } catch { print(error) }
  }
  print((try? parse("?", log)) as Any, Result { try parse("7", log) })
}
run()
