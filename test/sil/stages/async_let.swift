// The closure of an `async let` runs after its start has returned, and its captures must last.

final class Cell: Sendable {
  let value: Int
  init(_ value: Int) { self.value = value }
  deinit { print("free", value) }
}

struct Odd: Error {}

func halve(_ cell: Cell) async throws -> Int {
  await Task.yield()
  if cell.value % 2 == 1 { throw Odd() }
  return cell.value / 2
}

func sum(_ first: Int, _ second: Int) async throws -> Int {
  let left = Cell(first)
  let right = Cell(second)
  async let a = halve(left)
  async let b = halve(right)
  return try await a + b
}

func run<T: Sendable>(_ item: T) async {
  for round in 0..<3 {
    let name = String(repeating: "ab", count: 10 + round)
    async let both = "\(item) \(name.count)"
    if round == 1 { continue }
    print(await both)
  }
}

for (first, second) in [(2, 4), (3, 6), (8, 5)] { print((try? await sum(first, second)) ?? -1) }
await run(["x"])
