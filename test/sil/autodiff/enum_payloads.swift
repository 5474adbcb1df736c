// Enums with payloads.

enum Activation {
  case identity
  case leaky(slope: Double)
  case mixed(weights: [Double], Float, name: String)
  case power(Int)
  case unused(scale: Double)

  func callAsFunction(_ x: Double) -> Double {
    switch self {
    case .leaky(let slope) where x < 0: slope * x
    case .mixed(let weights, let shift, _): weights[0] * x + weights[1] * Double(shift)
    case .power(let n): pow(x, Double(n))
    default: x
    }
  }

  mutating func stretch(by factor: Double) {
    if case .leaky(let slope) = self { self = .leaky(slope: slope * factor) }
  }
}

indirect enum Formula {
  case number(Double)
  case product(Formula, Formula)
  case sum([Formula])

  var value: Double {
    switch self {
    case .number(let x): x
    case .product(let a, let b): a.value * b.value
    case .sum(let all): all.reduce(0) { $0 + $1.value }
    }
  }
}

enum Chain<T: Numeric> {
  case end
  indirect case link(T, next: Chain)

  var product: T {
    guard case .link(let head, let next) = self else { return 1 }
    return head * next.product
  }
}

enum Either<A, B> { case left(A), right(B) }
func merged<T>(_ either: Either<T, [T]>) -> T {
  switch either {
  case .left(let one): one
  case .right(let many): many[0]
  }
}

enum Reading { case level(Double), note(Any) }

struct Neuron {
  var weight: Double
  var activations: [Activation]
}

func checkCases(_ x: Double, _ y: Double) -> Double {
  var all: [Activation] = [.identity, .leaky(slope: y), .power(2), .leaky(slope: 0.5)]
  all.append(x > 1 ? .identity : .mixed(weights: [x, 2], Float(y), name: "a name too long to be inline"))
  all[1].stretch(by: x)
  return all.reduce(0) { $0 + $1(x) }
}
func checkIndirect(_ x: Double, _ y: Double) -> Double {
  let shared = Formula.product(.number(x), .number(3))
  var formula = Formula.number(2)
  for _ in 0..<2 { formula = .sum([.product(formula, shared), .number(y)]) }
  return formula.value
}
func checkGenericEnums(_ x: Double, _ y: Double) -> Double {
  let either: Either<Double, [Double]> = x > 0 ? .left(x * y) : .right([y])
  return Chain.link(x, next: .link(merged(either), next: .link(2, next: .end))).product
}
func checkHiddenCase(_ x: Double, _ y: Double) -> Double {
  let reading: Reading = x > 0 ? .level(x * y) : .note("none")
  if case .level(let level) = reading { return level * x }
  return y
}

func expectEnums() {
  let neuron = Neuron(weight: -2, activations: [.power(1), .leaky(slope: 0.5)])
  let slopes = gradient(at: neuron) { $0.activations[1]($0.activations[0]($0.weight * 3)) }
  expect(slopes.weight, 1.5)
  if case .leaky(let slope) = slopes.activations[1] { expect(slope, -6) } else { expect(0, 1) }

  let leaf = Formula.number(3)
  let formula = Formula.product(leaf, .product(leaf, .number(5)))
  guard case .product(let a, let b) = gradient(at: formula, of: { $0.value }) else { return }
  expect(a.value + b.value + formula.value, 15 + 15 * 9 + 45)

  let tangent = derivative(at: 3.0) { Activation.mixed(weights: [$0 * $0, 1], 2, name: "\(1)") }
  expect(tangent(1), 6)
}
