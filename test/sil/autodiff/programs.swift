// Operators as programs call them. A comment at the end of a line is what the line must print.
import Foundation
import WhittleDiff

struct Line: Differentiable, CustomStringConvertible {
  var slope: Double
  var offset: Double
  var description: String { "Line(\(slope), \(offset))" }
  func predict(_ x: Double) -> Double { slope * x + offset }
}

struct Pair<T> { var a: T, b: T }

struct Net {
  struct Dense { var weights: [Float], bias: Float }
  var layers = [Dense(weights: [2], bias: 1), Dense(weights: [3], bias: 0)]
  private var input: Float = 1

  func run() -> Float { layers.reduce(input) { $0 * $1.weights[0] + $1.bias } }
  func report() -> (Float, Float) {
    let slope = gradient(at: self) { $0.run() }
    return (slope.layers[1].weights[0], slope.input)
  }
}

private func cube(_ x: Double) -> Double { pow(x, 3) }

func newton(_ f: (Double) -> Double, from start: Double) -> Double {
  var x = start
  for _ in 0..<30 {
    let (value, slope) = valueWithDerivative(at: x, of: f)
    x -= value / slope
  }
  return x
}

func slopes(_ f: (Double) -> Double, _ points: [Double]) -> [Double] {
  points.map { gradient(at: $0, of: f) }
}

func survey(_ f: @escaping (Double) -> Double) -> [Double] { slopes(f, [1, 2]) + [gradient(of: f)(3)] }

func descend(_ f: ([Double]) -> Double, _ point: [Double], steps: Int) -> [Double] {
  if steps == 0 { return point }
  return descend(f, zip(point, gradient(at: point, of: f)).map { $0 - $1 / 4 }, steps: steps - 1)
}

func steepRelu(_ x: Float) -> (value: Float, pullback: (Float) -> Float) {
  (max(x, 0), { x > 0 ? $0 * 7 : 0 })
}

var line = Line(slope: 2, offset: 1)
print(newton({ $0 * $0 - 4 }, from: 1))  // 2.0
print(survey(cube), survey(line.predict))  // [3.0, 12.0, 27.0] [2.0, 2.0, 2.0]
print(descend({ $0[0] * $0[0] + $0[1] }, [4, 0], steps: 2))  // [1.0, -0.5]

let step: Line.TangentVector = gradient(at: line) { $0.predict(3) }
line.move(by: step)
print(step, line)  // TangentVector(slope: 3.0, offset: 1.0) Line(5.0, 2.0)
let data = [(1.0, 2.0), (2.0, 5.0)]
let fit = gradient(at: line) { model in
  var sum = 0.0
  for (x, y) in data { sum += pow(model.predict(x) - y, 2) }
  return sum
}
print(fit)  // TangentVector(slope: 38.0, offset: 24.0)
print(gradient(at: line, 3.0, [1.0]) { $0.predict($1) * $2[0] })  // (main.Line.TangentVector(slope: 3.0, offset: 1.0), 5.0, [17.0])
print(pullback(at: 2.0) { Line(slope: $0 * $0, offset: $0) }(Line(slope: 1, offset: 10)))  // 14.0
print(differential(at: line) { $0.predict(2) }(Line(slope: 1, offset: 10)))  // 12.0
print(AnyDerivative(line).base as! Line)  // Line(5.0, 2.0)
print(Net().report())  // (3.0, 6.0)

print(gradient(at: Float(2)) { x in x * x })  // 4.0
print(gradient(at: (a: 2.0, b: Float(3))) { $0.a * Double($0.b) })  // (a: 3.0, b: 2.0)
print(gradient(at: Pair(a: 1.0, b: 2.0)) { $0.a * $0.b })  // Pair<Double>(a: 2.0, b: 1.0)
print(gradient(at: [[1.0, 2.0], [3.0]]) { $0[0][1] * $0[1][0] })  // [[0.0, 3.0], [2.0]]
print(gradient(at: [Double]()) { $0.reduce(0, +) })  // []
print(derivative(at: 2.0) { ($0, $0 * $0) })  // (1.0, 4.0)
print(gradient(at: 2.0, 3.0, of: *), gradient(at: -2.0, of: abs))  // (3.0, 2.0) -1.0
print((1...2).map { n in gradient(at: 2.0) { pow($0, Double(n)) } })  // [1.0, 4.0]
print(gradient(at: 3.0) { x in withoutDerivative(at: x) { $0 * $0 } * x })  // 9.0

let relu = differentiableFunction(from: steepRelu)
print(gradient(at: [Float(1), -1]) { $0.map(relu).reduce(0, +) })  // [7.0, 0.0]

func slopeByLocalType() -> Double {
  struct Local { var x: Double }
  return gradient(at: Local(x: 2)) { $0.x * $0.x }.x
}
print(slopeByLocalType())  // 4.0

// `move(by:)` leaves constants alone, at any depth.
struct Scaled: Differentiable { var w: Double; @noDerivative let scale: Double }
struct Tower: Differentiable { var floors: [Scaled]; var top: Scaled?; @noDerivative let base: Scaled }
let unit = Scaled(w: 1, scale: 2)
var (scaled, tower) = (unit, Tower(floors: [unit], top: unit, base: unit))
scaled.move(by: gradient(at: scaled) { $0.w * $0.scale })
tower.move(by: tower)
print(scaled)  // Scaled(w: 3.0, scale: 2.0)
print(tower.floors[0], tower.top!)  // Scaled(w: 2.0, scale: 2.0) Scaled(w: 2.0, scale: 2.0)
print(tower.base)  // Scaled(w: 1.0, scale: 2.0)

// What holds no number is as in the function's value.
struct State { var x: Double; var n = 0; var s = "a"; mutating func tick() { n += 1; s += "b" } }
@inline(never) func bump(_ n: inout Int) { n += 1 }
func advance(_ x: Double) -> State {
  var state = State(x: x * x)
  state.tick()
  bump(&state.n)
  return state
}
print(derivative(at: 3.0, of: advance))  // State(x: 6.0, n: 2, s: "ab")
func advanceAll(_ x: Double) -> ([State], State?, Int) {
  var all = ([State(x: x * x)], Optional(State(x: x)), 0)
  all.0[0].s.append("z")
  bump(&all.1!.n)
  bump(&all.2)
  return all
}
let (states, last, count) = valueWithDerivative(of: advanceAll)(3).derivative
print(states[0].x, states[0].s, last!.x, last!.n, count)  // 6.0 az 1.0 1 1
print(differential(at: 3.0, of: advanceAll)(1).0[0].s)  // az

// A string may hold the name of a generic parameter.
func labelled<T: FloatingPoint>(_ x: T) -> T { "T".isEmpty ? x : x * x }
print(gradient(at: 3.0) { labelled($0) })  // 6.0

// An array's gradient serves as a collection, or as an array where one is asked for.
var weights = [1.0, 2.0]
let weightSlopes = gradient(at: weights) { $0[0] * $0[1] }
let asArray: [Double] = gradient(at: weights) { $0[0] * $0[1] }
weights.move(by: weightSlopes.map { -0.5 * $0 })
print(weights, Array(zip(weightSlopes, asArray)))  // [0.0, 1.5] [(2.0, 2.0), (1.0, 1.0)]

// Second derivatives pass through tangent vectors.
print(gradient(at: [2.0, 3]) { gradient(at: $0) { $0[0] * $0[0] * $0[1] }[0] })  // [6.0, 4.0]
print(gradient(at: 2.0) { x in pullback(at: x) { [$0 * $0 * $0] }([x]) })  // 36.0

// Setting a constant property may change one that has a derivative.
struct Resettable: Differentiable {
  var weight: Double
  @noDerivative var epoch = 0.0 { didSet { weight *= 3 } }
}
print(gradient(at: 2.0) { var r = Resettable(weight: $0); r.epoch = 1; return r.weight })  // 3.0
