// Variables in boxes, and closures that do and do not escape.
final class Noisy {
  let name: String
  init(_ name: String) { self.name = name }
  deinit { print("deinit", name) }
}
struct Failure: Error {}
protocol Named { var title: String { get } }
extension Noisy: Named { var title: String { name } }

func twice(_ body: () -> Void) {
  body()
  body()
}
func attempt(_ body: () throws -> Int) rethrows -> Int { try body() }
func forward(_ body: () -> Void) { twice { body() } }

func plainVariables(_ flag: Bool) -> Int {
  var first = Noisy("first")
  var count = 0
  for index in 0..<3 {
    var inner = Noisy("inner \(index)")
    if index == 1 { continue }
    if flag { inner = Noisy("other \(index)") }
    count += inner.name.count
  }
  if flag { first = Noisy("second") }
  print(first.name)
  return count
}

func capturedByLocalClosure() -> Int {
  var total = 0
  var last = Noisy("none")
  let add = { (amount: Int) in
    total += amount
    last = Noisy("added \(amount)")
  }
  add(1)
  add(2)
  print(last.name)
  return total
}

func capturedByLocalFunction() -> Int {
  var total = 0
  func add(_ amount: Int) { total += amount }
  func addTwice(_ amount: Int) {
    add(amount)
    add(amount)
  }
  addTwice(4)
  return total
}

func passedAsNonEscaping() -> Int {
  var total = 0
  let step = { total += 5 }
  twice(step)
  return total
}

func escapes() -> () -> Int {
  var counter = 0
  let owner = Noisy("owner")
  return {
    counter += owner.name.count
    return counter
  }
}

func borrowsCaptures(_ other: Noisy) {
  let mine = Noisy("mine")
  var calls = 0
  twice {
    calls += 1
    print(mine.name, other.name, calls)
  }
  print("after")
}

func capturesAddressOnlyLet<T: Named>(_ value: T, _ any: any Named) {
  let copy = value
  twice { print(copy.title, any.title) }
}

func genericBox<T>(_ first: T, _ second: T) -> T {
  var current = first
  let change = { current = second }
  change()
  return current
}

func throwing(_ fail: Bool) throws -> Int {
  let guarded = Noisy("guarded")
  var late: Noisy
  let size = try attempt {
    if fail { throw Failure() }
    return guarded.name.count
  }
  late = Noisy("late")
  late = Noisy("later")
  return size + late.name.count
}

func shortCircuit(_ left: Noisy, _ right: Noisy?) -> Bool {
  left.name.isEmpty || (right ?? Noisy("fallback")).name.count > 3
}

func run() {
  print(plainVariables(true), plainVariables(false))
  print(capturedByLocalClosure(), capturedByLocalFunction(), passedAsNonEscaping())
  let next = escapes()
  print(next(), next())
  borrowsCaptures(Noisy("argument"))
  capturesAddressOnlyLet(Noisy("generic"), Noisy("existential"))
  print(genericBox(Noisy("a"), Noisy("b")).name)
  print((try? throwing(false)) ?? -1, (try? throwing(true)) ?? -1)
  print(shortCircuit(Noisy("left"), nil))
  forward { print("forwarded") }
}
run()
