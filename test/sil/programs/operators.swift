precedencegroup Power {
  higherThan: MultiplicationPrecedence
  associativity: right
}
infix operator ** : Power
prefix operator √
func ** (a: Int, b: Int) -> Int { b == 0 ? 1 : a * a ** (b - 1) }
prefix func √ (x: Double) -> Double { x / 4 }
struct Vec: Equatable, Comparable, AdditiveArithmetic {
  var x = 0.0, y = 0.0
  static func < (a: Vec, b: Vec) -> Bool { (a.x, a.y) < (b.x, b.y) }
  static func + (a: Vec, b: Vec) -> Vec { Vec(x: a.x + b.x, y: a.y + b.y) }
  static func - (a: Vec, b: Vec) -> Vec { Vec(x: a.x - b.x, y: a.y - b.y) }
  static prefix func - (a: Vec) -> Vec { .zero - a }
  static let zero = Vec()
  func callAsFunction(_ k: Double) -> Double { x * k }
}
print(2 ** 3 ** 2, √16, -Vec(x: 1, y: 2), Vec(x: 2)(4), [Vec(x: 3), Vec(x: 1)].min()!)
struct Perm: OptionSet {
  let rawValue: UInt8
  static let read = Perm(rawValue: 1)
  static let write = Perm(rawValue: 2)
  static let all: Perm = [.read, .write]
}
print(Perm.all.contains(.read), Perm.all)
enum Planet: Int, CaseIterable, Comparable {
  case mercury = 1, venus, earth = 10, `default`
  static func < (a: Planet, b: Planet) -> Bool { a.rawValue < b.rawValue }
}
print(Planet.allCases.map(\.rawValue), Planet(rawValue: 10)!, Planet.allCases.max()!)
@dynamicMemberLookup indirect enum JSON {
  case n(Double), s(String), a([JSON]), o([String: JSON]), null
  subscript(dynamicMember k: String) -> JSON {
    if case .o(let d) = self { return d[k] ?? .null }
    return .null
  }
}
print(JSON.o(["k": .a([.n(1), .s("%0 $x // \"q\" , loc ")])]).k)
func sum(_ xs: Int..., scale: Int = 1, file: StaticString = #function) -> Int {
  xs.reduce(0, +) * scale
}
print(sum(1, 2, 3, scale: 2))
typealias Handler<T> = (Result<T, any Error>) -> Void
func call(_ h: Handler<Int>) {
  h(.success(1))
  h(Result { throw CancellationError() })
}
call { if case .success(let v) = $0 { print(v) } else { print("failed") } }
var (q, r) = (17).quotientAndRemainder(dividingBy: 5)
swap(&q, &r)
print(q, r)
var observed = 0 {
  willSet { print("will", newValue) }
  didSet { print("did", oldValue) }
}
observed = 4
var computed: Int { observed * 2 }
print(computed)
outer: for i in 0..<3 {
  for j in stride(from: 3, to: 0, by: -1) where j != 2 {
    if i == j { continue outer }
    switch (i, j) {
    case (0, 1...):
      print("a")
      fallthrough
    case (_, 3): print("b")
    default: break outer
    }
  }
}
@resultBuilder enum Lines {
  static func buildBlock(_ p: String...) -> String { p.joined(separator: "|") }
  static func buildOptional(_ p: String?) -> String { p ?? "" }
}
func page(@Lines _ body: () -> String) -> String { body() }
print(
  page {
    "a"
    if observed > 1 { "b" }
  })
for c in Mirror(reflecting: Vec(x: 1, y: 2)).children { print(c.label!, c.value) }
extension String.StringInterpolation {
  mutating func appendInterpolation(hex v: Int) { appendLiteral(String(v, radix: 16)) }
}
print("\(hex: 255)")
extension String: @retroactive Error {}
do { throw "oops" } catch let e as String { print(e) }
