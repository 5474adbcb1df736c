// Generic models, and operators inside generic code.

protocol Layer {
  associatedtype Input
  associatedtype Output
  var gain: Double { get set }
  func callAsFunction(_ input: Input) -> Output
  func squash<T: BinaryFloatingPoint>(_ x: T) -> T
  func squash(_ x: [Double]) -> Double
}

extension Layer {
  func squash<T: BinaryFloatingPoint>(_ x: T) -> T { x / (1 + x * x) }
  func squash(_ x: [Double]) -> Double { x[0] * gain }
  func all(_ inputs: [Input]) -> [Output] { inputs.map { self($0) } }
}

struct Dense<Scalar: BinaryFloatingPoint>: Layer {
  typealias Row = [Scalar]
  var weights: Row
  var bias: Scalar
  var gain = 1.0

  func callAsFunction(_ input: [Scalar]) -> Scalar {
    var sum = bias
    for (weight, value) in zip(weights, input) { sum += weight * value * 2 + 0.5 }
    return sum * Scalar(gain) + abs(sum) - sum.magnitude / Scalar(weights.count) + .zero
  }
}

struct Tanh: Layer {
  var gain = 0.25
  func callAsFunction(_ input: Double) -> Double { tanh(input * gain) }
}

struct Sequential<A: Layer, B: Layer>: Layer where A.Output == B.Input {
  var first: A
  var second: B
  var gain = 1.0
  var last: B.Output?
  func callAsFunction(_ input: A.Input) -> B.Output { second(first(input)) }
}

extension Array: Layer where Element: Layer, Element.Input == Element.Output {
  var gain: Double {
    get { 1 }
    set {}
  }
  func callAsFunction(_ input: Element.Input) -> Element.Output { reduce(input) { $1($0) } }
}

func network(_ x: Double, _ y: Double) -> Sequential<Dense<Double>, Tanh> {
  Sequential(first: Dense(weights: [x, y], bias: x * y), second: Tanh(gain: y))
}

func total<C: Collection>(_ all: C) -> C.Element where C.Element: BinaryFloatingPoint {
  var sum: C.Element = 0
  for each in all { sum += each * each }
  return sum + all[all.startIndex] * all.reduce(0, +) / C.Element(all.count)
}

func arithmetic<T: BinaryFloatingPoint>(_ x: T, _ y: T) -> T {
  var z = (x * x + 1).squareRoot() + max(x, y) + T(Float(y)) + T(sin(Double(x)))
  z.addProduct(x, y)
  z -= x.rounded() + y.truncatingRemainder(dividingBy: 0.3)
  return z < 0 && z.isFinite ? -z : z
}

func amplified<L: Layer>(_ layer: L, by factor: Double, _ input: L.Input) -> L.Output {
  var copy = layer
  copy.gain *= factor
  return copy(input)
}

func scaler<T: Numeric>(_ factor: T) -> (T) -> T { { $0 * factor } }

struct Couple<T: AdditiveArithmetic>: AdditiveArithmetic {
  var a: T, b: T
  static var zero: Self { Couple(a: .zero, b: .zero) }
  static func + (l: Self, r: Self) -> Self { Couple(a: l.a + r.a, b: l.b + r.b) }
  static func - (l: Self, r: Self) -> Self { Couple(a: l.a - r.a, b: l.b - r.b) }
}

func sum<T: AdditiveArithmetic>(_ all: [T]) -> T {
  var sum = T.zero
  for each in all { sum += each }
  return sum
}

func checkSequential(_ x: Double, _ y: Double) -> Double { network(x, y)([y, 2]) }
func checkFloatLayer(_ x: Double, _ y: Double) -> Double {
  Double(Dense(weights: [Float(x), 0.5], bias: Float(y))([0.25, Float(x)]))
}
func checkExtension(_ x: Double, _ y: Double) -> Double { network(x, 1).all([[y, x], [1, y]])[1] }
func checkCollection(_ x: Double, _ y: Double) -> Double { total([x, y, 2]) + total([x, y][1...]) }
func checkScalars(_ x: Double, _ y: Double) -> Double { arithmetic(x, y) }
func checkAccessor(_ x: Double, _ y: Double) -> Double {
  amplified(Tanh(gain: x), by: y, x) + amplified(Dense(weights: [x], bias: 1), by: y, [y])
}
func checkConditionalConformance(_ x: Double, _ y: Double) -> Double {
  Sequential(first: [Tanh(gain: x), Tanh(gain: y)], second: Tanh())(x)
}
func checkGenericClosure(_ x: Double, _ y: Double) -> Double { scaler(x)(y) }
func checkOwnArithmetic(_ x: Double, _ y: Double) -> Double {
  let both = sum([Couple(a: x, b: y), Couple(a: x * y, b: 1)])
  return both.a * both.b
}

func slopes<L: Layer>(_ layer: L, _ input: L.Input) -> L where L.Output == Double {
  gradient(at: layer) { $0.squash($0(input)) + $0.squash([1]) }
}
func slopesOnce<L: Layer>(_ layers: [L], _ inputs: [L.Input]) -> L where L.Output == Double {
  slopes(layers[0], inputs[0])
}
func slope<T: BinaryFloatingPoint>(_ f: (T) -> T, _ x: T) -> T { derivative(at: x, of: f) }

class Trainer<L: Layer> where L.Output == Double {
  var layer: L
  init(_ layer: L) { self.layer = layer }
  func step(_ input: L.Input) -> L { gradient(at: layer) { $0(input) } }
}

protocol Sloped { func slope() -> Double }
extension Dense: Sloped {
  func slope() -> Double { Double(gradient(at: self) { $0([1]) }.bias) }
}
func slope<S: Sloped>(of each: S) -> Double { each.slope() }

func expectHosts() {
  func loss(_ x: Double) -> Double {
    var model = network(0.5, 0.25)
    model.first.weights[1] = x
    return model.squash(model([1, 2])) + model.gain
  }
  let numeric = (loss(0.25 + 1e-6) - loss(0.25 - 1e-6)) / 2e-6
  expect(slopesOnce([network(0.5, 0.25)], [[1, 2]]).first.weights[1], numeric)
  expect(slopes(network(0.5, 0.25), [1, 2]).gain, 1)
  expect(slope({ $0 * $0 }, 3.0), 6)
  expect(Double(slope({ 1 / $0 }, Float(2))), -0.25)
  expect(Trainer(Tanh(gain: 0)).step(3).gain, 3)
  expect(slope(of: Dense<Float>(weights: [1], bias: 1)), 1)
}
