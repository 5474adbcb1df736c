func mergeSort<T>(_ items: [T], by less: (T, T) -> Bool) -> [T] {
  guard items.count > 1 else { return items }
  var left = mergeSort(Array(items[..<(items.count / 2)]), by: less)[...]
  var right = mergeSort(Array(items[(items.count / 2)...]), by: less)[...]
  var merged: [T] = []
  while let a = left.first, let b = right.first {
    merged.append(less(b, a) ? right.removeFirst() : left.removeFirst())
  }
  return merged + left + right
}
func insertionSort(_ words: inout [String]) {
  for index in words.indices.dropFirst() {
    let word = words[index]
    var slot = index
    while slot > 0 && words[slot - 1] > word { words[slot] = words[slot - 1]; slot -= 1 }
    words[slot] = word
  }
}
var words = ["fig", "apple", "kiwi", "banana"]
print(mergeSort(words) { $0.count < $1.count })
insertionSort(&words)
print(words, zip(words, 1...).lazy.filter { $0.1 % 2 == 0 }.map(\.0).first!)
