actor Bank {
  private var balances: [String: Int] = [:]
  enum Failure: Error { case insufficient(Int) }
  nonisolated let name = "bank"
  func deposit(_ n: Int, to who: String) { balances[who, default: 0] += n }
  func withdraw(_ n: Int, from who: String) throws -> Int {
    guard let b = balances[who], b >= n else { throw Failure.insufficient(n) }
    balances[who] = b - n
    return b - n
  }
  deinit { print("closed") }
}
protocol Source: Sendable { func fetch(_ id: Int) async throws -> String }
struct Fake: Source {
  func fetch(_ id: Int) async throws -> String {
    try await Task.sleep(nanoseconds: 1000)
    return "item \(id)"
  }
}
class Loader { func load() async -> Int { 1 } }
class Better: Loader { override func load() async -> Int { await super.load() + 1 } }
@MainActor final class Model {
  var count = 0
  func bump() { count += 1 }
}
func work() async throws {
  let bank = Bank()
  await bank.deposit(10, to: "a")
  do { print(try await bank.withdraw(20, from: "a")) } catch { print(error) }
  let source: any Source = Fake()
  async let x = source.fetch(1)
  async let y = source.fetch(2)
  print(try await [x, y])
  let sum = await withTaskGroup(of: Int.self) { group in
    for i in 1...4 { group.addTask { i * i } }
    return await group.reduce(0, +)
  }
  print(sum, await (Better() as Loader).load())
  let stream = AsyncStream<Int> { c in
    c.yield(1)
    c.yield(2)
    c.finish()
  }
  for await v in stream { print(v) }
  print(await withCheckedContinuation { $0.resume(returning: 5) })
  print(await Task { 3 }.value)
}
try await work()
let model = Model()
model.bump()
print(model.count)
