// Each line that prints is followed by what it must print.
import Glibc
import WhittleDiff

func loss(_ x: Double, _ y: Double) -> Double { x * x / y }
func cube(_ x: Double) -> Double { x * x * x }
func mixed(_ x: Float, _ y: Double, _ z: Double) -> Double { Double(x) * y + z * z }

func atAPoint() {
  print(gradient(at: 3.0, 2.0, of: loss))  // (3.0, -2.25)
  print(gradient(at: 2.0, of: cube))  // 12.0
  print(gradient(at: 2, 3, 4, of: mixed))  // (3.0, 2.0, 8.0)
  print(valueWithGradient(at: 3.0, 2.0, of: loss))  // (value: 4.5, gradient: (3.0, -2.25))
  print(derivative(at: 2.0, of: cube))  // 12.0
  print(derivative(at: 3.0, 2.0, of: loss))  // 0.75
  print(valueWithDerivative(at: 2, 3, 4, of: mixed))  // (value: 22.0, derivative: 13.0)
  print(derivative(at: 3.0) { [$0, $0 * $0, 7] })  // [1.0, 6.0, 0.0]
  print(differential(at: 2.0, of: cube)(0.5))  // 6.0
  print(differential(at: 3.0, 2.0, of: loss)(0, 2))  // -4.5
  print(valueWithDifferential(at: 2, 3, 4, of: mixed).differential(1, 0, 1))  // 11.0
  print(pullback(at: 2.0, of: cube)(2))  // 24.0
  print(pullback(at: 3.0, 2.0) { ($0 * $1, $0) }((1, 10)))  // (12.0, 3.0)
  let (value, pull) = valueWithPullback(at: 2, 3, 4, of: mixed)
  print(value, pull(1), pull(2))  // 22.0 (3.0, 2.0, 8.0) (6.0, 4.0, 16.0)
}

func curried(_ k: Double) -> (Double) -> Double { gradient(of: { $0 * $0 * k }) }

func curriedForms() {
  print(curried(5)(3))  // 30.0
  print(gradient(of: loss)(3, 2))  // (3.0, -2.25)
  print(gradient(of: { (v: [Double]) in v[0] * v[1] })([2, 3]))  // [3.0, 2.0]
  print(valueWithGradient(of: cube)(2))  // (value: 8.0, gradient: 12.0)
  print(derivative(of: mixed)(2, 3, 4))  // 13.0
  print(valueWithDerivative(of: cube)(2))  // (value: 8.0, derivative: 12.0)
  print(differential(of: loss)(3, 2)(1, 0))  // 3.0
  print(valueWithDifferential(of: cube)(2).differential(2))  // 24.0
  print(pullback(of: loss)(3, 2)(2))  // (6.0, -4.5)
  print(valueWithPullback(of: mixed)(2, 3, 4).pullback(1))  // (3.0, 2.0, 8.0)
}

// The pullbacks are wrong on purpose, to show that they are the ones used.
let steep = differentiableFunction(from: { (x: Double) in
  (value: x * x, pullback: { (v: Double) in v * 100 })
})
let square = { (x: Double) in x * x }

func byHand(_ k: Double) {
  let scaled = differentiableFunction(from: { (x: Double, y: [Double]) in
    (value: x + y[0], pullback: { (v: Double) in (v * k, [v * 2]) })
  })
  print(steep(3), gradient(at: 3.0, of: steep))  // 9.0 100.0
  print(pullback(at: 3.0) { steep($0) * square($0) }(1))  // 954.0
  print(gradient(at: 1.0, [2.0], of: scaled))  // (7.0, [2.0])
  print(derivative(at: 1.0) { scaled($0, [$0 * 10]) })  // 27.0
  print(differential(at: 3.0) { steep(steep($0) + $0) * 2 }(1))  // 20200.0

  var pulls = 0
  let doubled = differentiableFunction { (v: [Double]) in
    (v.map { $0 * 2 }, { pulls += 1; return $0.map { $0 * 3 } })
  }
  print(gradient(at: [1.0, 2.0]) { doubled(doubled($0))[1] * $0[0] }, pulls)  // [8.0, 9.0] 2
}

func utilities() {
  print(gradient(at: 3.0) { $0 * withoutDerivative(at: $0) })  // 3.0
  print(gradient(at: 3.5) { $0 * Double(Int(withoutDerivative(at: $0))) })  // 3.0
  print(gradient(at: 3.0, 4.0) { x, _ in x })  // (1.0, 0.0)
  print(gradient(at: [1.0]) { _ in 5.0 })  // [0.0]
  print(gradient(at: 1.0, 0.0) { $0 + sqrt($1) })  // (1.0, inf)
  print(pullback(at: 1.0, 0.0) { $0 + sqrt($1) }(1))  // (1.0, inf)
  print(gradient(at: -1.0) { sqrt(max($0, 0)) }, pullback(at: -1.0) { sqrt(max($0, 0)) }(1))  // 0.0 0.0
  print(gradient(at: 0.0) { max(sqrt($0), 1) }, pullback(at: 0.0) { max(sqrt($0), 1) }(1))  // 0.0 0.0
  print(gradient(at: 0.0, of: sin))  // 1.0
  print(gradient(at: 0.0, 0.0) { hypot($0, $1) })  // (0.0, 0.0)
  print(gradient(at: 0x1p600) { (asinh($0) + acosh($0)) * 0x1p600 })  // 2.0
  print(gradient(at: 0.0) { atan2($0, 0x1p-600) * 0x1p-600 })  // 1.0
  let squares = gradient(at: [1.0, 2.0], 3.0) { v, k in
    v.differentiableMap { $0 * $0 * k }.differentiableReduce(0, +)
  }
  print(squares)  // ([6.0, 12.0], 5.0)

  let erased = AnyDerivative([1.0, 2.0])
  print((erased + erased - .zero).base)  // [2.0, 4.0]
  print((AnyDerivative.zero - AnyDerivative((1.0, Float(2)))).base)  // (-1.0, -2.0)
  print(erased - erased == .zero, erased == .zero)  // true false
  print(AnyDerivative(1.0) == AnyDerivative(Float(1)))  // false
}

final class Token {
  nonisolated(unsafe) static var alive = 0
  let factor = 2.0
  init() { Token.alive += 1 }
  deinit { Token.alive -= 1 }
}

struct Tagged {
  var value: Double
  var token: Token
}

struct Labelled {
  var name: String
  var steps: Int
  var weight: Float
}

func effects() {
  var calls = 0
  let slope = gradient(at: 3.0, 4.0) { (x, y) -> Double in
    calls += 1
    var tagged = [Tagged(value: x, token: Token())]
    for _ in 0..<2 { tagged.append(Tagged(value: tagged.last!.value * y, token: Token())) }
    _ = "\(x) \(tgamma(y))"
    return tagged[2].value * tagged[0].token.factor
  }
  print(slope, calls, Token.alive)  // (32.0, 48.0) 1 0
  let labelled = Labelled(name: "w", steps: 3, weight: 2)
  let result = gradient(at: labelled) { $0.weight * Float($0.steps) }
  print(result)  // Labelled(name: "w", steps: 3, weight: 3.0)
}

for _ in 0..<(Int(CommandLine.arguments.last!) ?? 1) {
  atAPoint()
  curriedForms()
  byHand(7)
  utilities()
  effects()
}
