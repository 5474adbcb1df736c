func collatz(_ start: Int) -> Int {
  var (value, steps) = (start, 0)
  while value != 1 { value = value % 2 == 0 ? value / 2 : 3 * value + 1; steps += 1 }
  return steps
}
func weight(_ heavy: Bool) -> Int {
  let grams = heavy ? 40 : 10
  return grams > 5 ? grams * 2 : -1
}
func twins(_ limit: Int) -> Int {
  var (i, j, total) = (0, 0, 0)
  repeat { total += i * j; i += 1; j += 1 } while i < limit
  return total
}
let wrapped = Int8(truncatingIfNeeded: 200) &* 3
print(collatz(27), weight(true), weight(false), twins(5), wrapped, -7 / 2, -7 % 3, -8 >> 1, UInt8.max &+ 2)
print(Int.max.addingReportingOverflow(1), 2.0 * 1.5, Float(1) / 3, UInt32(7).leadingZeroBitCount)
