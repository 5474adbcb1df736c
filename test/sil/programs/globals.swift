final class Registry {
  static let shared = Registry()
  static var created = 0
  private(set) var names: [String] = []
  private init() { Registry.created += 1; print("created") }
  func add(_ name: String) { names.append(name) }
}
enum Config {
  static let primes = [2, 3, 5]
  static var greeting = "hi"
}
func swapGreeting() -> String {
  let old = Config.greeting
  Config.greeting = String(repeating: "long enough for the heap ", count: 2)
  return old
}
print("start")
Registry.shared.add(swapGreeting())
Registry.shared.add(swapGreeting())
print(Registry.shared.names, Registry.created, Config.primes)
