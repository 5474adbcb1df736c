func runLength(_ text: String) -> String {
  var result = ""
  var previous: Character?
  var count = 0
  for character in text {
    if character == previous { count += 1; continue }
    if let previous { result += "\(count)\(previous)" }
    previous = character
    count = 1
  }
  if let previous { result += "\(count)\(previous)" }
  return result
}
let sentence = "a \"quoted\" // café, scope 3 with %1 and $T\tinside 👋"
print(runLength("aaabccdd"), sentence.uppercased(), sentence.utf8.count)
print(sentence.split(separator: " ").map { String($0.reversed()) }.joined(separator: "|"))
