// Operators inside differentiated functions.

struct Quadric {
  var weights: [Double]
  var shift: Float
  var label = "a label too long to be stored inline"
}

func energy(_ q: Quadric) -> Double {
  var terms = [1.0, 2.0]
  for weight in q.weights { terms.append(sin(weight * terms.last!)) }
  return terms.reduce(0, +) * Double(q.shift * q.shift) + terms.max()! * q.weights.min()!
}

func curved(_ x: Double, _ y: Double) -> Double {
  let (u, v) = (x / 4 + y / 8, x * y + 2.5)
  let roots: Double = sqrt(v) + cbrt(v) + hypot(x, y) + pow(v, x) + x / v + fma(x, y, x * x)
  let logs: Double = exp(u) + exp2(u) + expm1(u) + log(v) + log2(v) + log10(v) + log1p(v)
  let angles: Double = sin(v) + cos(v) + tan(u) + asin(u) + 2 * acos(u) + atan(v) + atan2(x, v)
  let others: Double = sinh(u) + cosh(u) + tanh(v) + asinh(v) + acosh(v) + atanh(u) + erf(u)
  return roots + logs + angles + others + 2 * erfc(u) + abs(x) * max(x, y)
}

func newtonStep(_ f: (Double) -> Double, _ x: Double) -> Double {
  x - f(x) / derivative(at: x, of: f)
}

func checkDerivativeOfDerivative(_ x: Double, _ y: Double) -> Double {
  derivative(at: x) { curved($0, y) }
}
func checkScalarGradient(_ x: Double, _ y: Double) -> Double {
  let (dx, dy) = gradient(at: x, y) { sin($0 * $1) * $1 }
  return dx * dy
}
func checkTapedGradient(_ x: Double, _ y: Double) -> Double {
  let (value, slopes) = valueWithGradient(at: Quadric(weights: [x, y], shift: Float(x)), of: energy)
  return value + slopes.weights[0] * slopes.weights[1] + Double(slopes.shift)
}
func checkOnlyCaptures(_ x: Double, _ y: Double) -> Double {
  gradient(at: [0.5, 2.0]) { exp($0[0] * x) * $0[1] * y }[0]
}
func checkPullback(_ x: Double, _ y: Double) -> Double {
  pullback(at: [x, y]) { [$0[0] * $0[1], sin($0[0])] }([y, x * x])[0]
}
func checkOnlyTheVector(_ x: Double, _ y: Double) -> Double {
  pullback(at: [1.0, 2.0]) { $0[0] * $0[1] }(x * y)[0]
}
func checkDifferential(_ x: Double, _ y: Double) -> Double {
  differential(at: [x, y]) { $0[0] * cos($0[1]) }([y, x * x])
}
func checkCurried(_ x: Double, _ y: Double) -> Double { derivative(of: { $0 * $0 * y })(x) }
func checkPassedClosure(_ x: Double, _ y: Double) -> Double { newtonStep({ exp($0) - y }, x) }
func checkThirdOfPolynomial(_ x: Double, _ y: Double) -> Double {
  derivative(at: x) { derivative(at: $0) { $0 * $0 * $0 * $0 * y } }
}

func expectSecondDerivatives() {
  // Confusing the two perturbations gives 2.
  expect(derivative(at: 1.0) { x in x * derivative(at: 1.0) { y in x + y } }, 1)
  let ones = [1.0]
  let slopes = gradient(at: ones) { (x: [Double]) -> Double in
    let inner = gradient(at: ones) { (y: [Double]) -> Double in x[0] + y[0] }
    return x[0] * inner[0]
  }
  expect(slopes[0], 1)
  let cubic = { (p: [Double]) in p[0] * p[0] * p[1] }
  let product = differential(at: [2.0, 3.0]) { gradient(at: $0, of: cubic) }([1, 10])
  expect(product[0], 6 + 4 * 10)
  expect(product[1], 4)
}
