protocol Shape { var area: Double { get } }
struct Solver {
  func run() -> Int {
    struct State: Hashable, Comparable {
      let cost: Int
      var at = (0, 0).0
      static func < (a: State, b: State) -> Bool { a.cost < b.cost }
      var double: Int { cost * 2 }
      static let start = State(cost: 0)
    }
    return Set([State.start, State(cost: 4)]).max()!.double
  }
}
do {
  class Tracker {
    var n = 0 { didSet { print(n) } }
    weak var other: Tracker?
    func bump() { n += 1 }
    deinit { print("end") }
  }
  class Loud: Tracker { override func bump() { n += 10 } }
  let t: Tracker = Loud()
  t.bump()
}
let f = { () -> any Shape in
  struct Sq: Shape {
    var s: Double
    var area: Double { s * s }
    enum Kind: String { case a = "x", b }
  }
  print(Sq.Kind.a.rawValue)
  return Sq(s: 2)
}
func g() throws {
  enum Oops: Error { case bad(Int), worse }
  throw Oops.bad(1)
}
print(Solver().run(), f().area, f())
do { try g() } catch { print(error) }
