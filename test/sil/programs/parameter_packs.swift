func describe<each T>(_ value: repeat each T) -> [String] {
  var parts: [String] = []
  repeat parts.append(String(describing: each value))
  return parts
}
func allEqual<each T: Equatable>(_ left: (repeat each T), _ right: (repeat each T)) -> Bool {
  for (a, b) in repeat (each left, each right) { if a != b { return false } }
  return true
}
func wrap<each T>(_ value: repeat each T) -> (repeat [each T]) { (repeat [each value]) }
print(describe(1, "two", 3.0), allEqual((1, "a"), (1, "a")), allEqual((1, "a"), (1, "b")), wrap(1, "x"))
