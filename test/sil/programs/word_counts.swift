func counts(_ text: String) -> [(word: String, count: Int)] {
  var table: [String: Int] = [:]
  for word in text.split(separator: " ") { table[String(word), default: 0] += 1 }
  return table.map { ($0.key, $0.value) }.sorted { ($1.count, $0.word) < ($0.count, $1.word) }
}
let ranked = counts("the cat and the dog and the bird")
for (word, count) in ranked { print(word, count) }
let groups = Dictionary(grouping: ranked.map(\.word), by: \.count)
print(groups.keys.sorted(), Set(ranked.map(\.count)).union([9]).sorted())
