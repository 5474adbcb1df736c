// This prints the same with `import _Differentiation`.
import Glibc
import WhittleDiff

// Attributes

@differentiable(reverse) func square(_ x: Double) -> Double { x * x }

@differentiable(
  reverse,
  wrt: x)
func scale(_ x: Double, by factor: Double) -> Double { x * factor }

@differentiable(reverse where T: Differentiable, T == T.TangentVector)
func first<T>(_ x: T, _ y: T) -> T { x }

@noDerivative func constant<T>(_ x: T) -> T { x }

func twice(_ f: @differentiable(reverse) (Double, @noDerivative Int) -> Double, _ x: Double) -> Double {
  f(f(x, 2), 3)
}

func slope(of f: @differentiable(reverse) (Double) -> Double) -> Double { gradient(at: 3.0, of: f) }

struct Dense: Differentiable {
  var weights: [Double]
  var bias: Float
  @noDerivative var rate = 0.5
  @noDerivative var cache: [String: Double] = ["k": 2]

  @differentiable(reverse) init(weights: [Double], bias: Float) {
    self.weights = weights
    self.bias = bias
  }

  @differentiable(reverse) var spread: Double { weights[0] * weights[1] }
  @noDerivative var frozen: Double { weights[0] }

  @differentiable(reverse, wrt: (self, x)) func callAsFunction(_ x: Double) -> Double {
    spread * x * rate * cache["k"]!
  }
}

func attributes() {
  print(gradient(at: 3.0, of: square), gradient(at: 3.0) { scale($0, by: 4) })
  print(gradient(at: 3.0) { first($0 * $0, $0) }, gradient(at: 3.0) { constant($0) * $0 })
  print(gradient(at: 3.0) { twice({ $0 * $0 * Double($1) }, $0) })
  print(slope(of: square), slope { $0 * 5 })
  let dense = Dense(weights: [2, 3], bias: 1)
  print(gradient(at: dense, 4.0) { $0($1) })
  print(gradient(at: dense) { $0.frozen * $0.spread })
  print(gradient(at: 2.0) { Dense(weights: [$0, $0], bias: 0)($0) })
  print(
    gradient(at: 2.0) { x in
      var copy = dense
      copy.rate = x
      return copy(x)
    })
  print("@differentiable(reverse) \([1.0].differentiableMap { $0 * 2 })", #"\(differentiableMap)"#)
  print(#line, /* " /* */ */ #column, #fileID)
}

// Tangent vectors

struct Stack: Differentiable {
  var layers: [Dense]
  var gain: Double?
  var grid: [[Double]]
}

struct Pair<T: Differentiable>: Differentiable {
  var left: T
  var right: T
}

struct Point: Differentiable, AdditiveArithmetic {
  var x: Double
  var y: Double
}

@propertyWrapper struct Tracked<T> { var wrappedValue: T }

struct Wrapped: Differentiable {
  @Tracked var weight: Double
  @noDerivative @Tracked var scale: Double
}

struct Positive: Differentiable {
  var value: Double
  var offset: Double

  struct TangentVector: Differentiable, AdditiveArithmetic {
    var offset: Double
    var value: Double
  }

  mutating func move(by step: TangentVector) { value = max(value + step.value, 0) }
}

func sum<T: Differentiable>(_ steps: [T.TangentVector], into value: inout T) {
  value.move(by: steps.reduce(.zero, +))
}

func tangents() {
  var dense = Dense(weights: [2, 3], bias: 1)
  var total = Dense.TangentVector.zero
  for x in [1.0, 2.0] { total += gradient(at: dense) { $0(x) } }
  print(total, total.weights.base, total.weights[1], total - total + total == total)
  dense.move(by: Dense.TangentVector(weights: [1, 1], bias: 2))
  sum([total, total], into: &dense)
  print(dense)

  let stack = Stack(layers: [dense], gain: 2, grid: [[1, 2], [3]])
  print(gradient(at: stack) { $0.layers[0].spread * $0.gain! + $0.grid[0][1] * $0.grid[1][0] })
  print(gradient(at: Pair(left: 2.0, right: 3.0)) { $0.left * $0.right })
  print(gradient(at: Pair(left: [2.0], right: [3.0])) { $0.left[0] * $0.right[0] })
  print(valueWithGradient(at: Point(x: 1, y: 2), 3.0, [4.0]) { $0.x * $0.y * $1 * $2[0] })
  print(gradient(at: Wrapped(weight: 2, scale: 3)) { $0.weight * $0.scale })

  var positive = Positive(value: 1, offset: 4)
  positive.move(by: gradient(at: positive) { -$0.value * $0.offset })
  print(positive, gradient(of: { (p: Positive) in p.offset * 2 })(positive))

  let slopes = gradient(at: [1.0, 2.0]) { $0.differentiableMap { $0 * $0 }.differentiableReduce(0, +) }
  print(slopes + slopes, type(of: slopes), slopes == [Double].DifferentiableView([2, 4]))
  let (value, pull) = valueWithPullback(at: 3.0) { Dense(weights: [$0, $0 * $0], bias: 1) }
  print(value.weights, pull(.init(weights: [1, 10], bias: 5)))
  print(pull(.zero), pullback(at: Point(x: 1, y: 2)) { [$0.x, $0.y * 3] }([1, 1]))
  let erased = AnyDerivative(total)
  print((erased + erased - .zero).base, erased == erased)
}

// Hand-written derivatives. They are wrong on purpose, to show that they are the ones used.

func cube(_ x: Double) -> Double { x * x * x }
@derivative(of: cube)
func cubeDerivative(_ x: Double) -> (value: Double, pullback: (Double) -> Double) {
  (cube(x), { $0 * 100 })
}

func clipped<T: Differentiable & FloatingPoint>(_ x: T) -> T where T.TangentVector == T { x }
@derivative(of: clipped)
func clippedDerivative<T: Differentiable & FloatingPoint>(_ x: T) -> (value: T, pullback: (T) -> T)
where T.TangentVector == T {
  (x, { $0 > 1 ? 1 : $0 })
}

func doubled<T: Differentiable>(_ x: T) -> T { x }
@derivative(of: doubled)
func doubledDerivative<T: Differentiable>(_ x: T)
  -> (value: T, pullback: (T.TangentVector) -> T.TangentVector)
{
  (x, { $0 + $0 })
}

func fixed(_ x: Double) -> Double { x }
@derivative(of: fixed)
func fixedDerivative(_ x: Double) -> (value: Double, pullback: (Double) -> Double) {
  (x, { x > 0 ? 10 : $0 })
}

func product(_ x: Double, _ y: Double, _ label: String) -> Double { x * y }
@derivative(of: product, wrt: y)
func productDerivative(_ x: Double, _ y: Double, _ label: String)
  -> (value: Double, pullback: (Double) -> Double)
{
  (x * y, { $0 * Double(label.count) })
}

@usableFromInline @derivative(of: tgamma)
func gammaDerivative(_ x: Double) -> (value: Double, pullback: (Double) -> Double) {
  (tgamma(x), { $0 * 7 })
}

@usableFromInline @derivative(of: min)
func minDerivative<T: Comparable & Differentiable>(_ x: T, _ y: T)
  -> (value: T, pullback: (T.TangentVector) -> (T.TangentVector, T.TangentVector))
{
  (min(x, y), { ($0, $0 + $0) })
}

extension Array where Element: Differentiable {
  mutating func update(at index: Int, with value: Element) { self[index] = value }

  @derivative(of: update)
  mutating func updateDerivative(at index: Int, with value: Element)
    -> (value: Void, pullback: (inout TangentVector) -> Element.TangentVector)
  {
    update(at: index, with: value)
    return (
      (),
      { weights in
        defer { weights.base[index] = .zero }
        return weights[index] + weights[index]
      }
    )
  }
}

extension Dense {
  func mixed(_ x: Double) -> Double { x }
  @derivative(of: mixed)
  func mixedDerivative(_ x: Double) -> (value: Double, pullback: (Double) -> (TangentVector, Double)) {
    (x, { (TangentVector(weights: [$0, 2 * $0], bias: 3), 4 * $0) })
  }

  var norm: Double { weights[0] }
  @derivative(of: norm)
  func normDerivative() -> (value: Double, pullback: (Double) -> TangentVector) {
    (norm, { TangentVector(weights: [0, $0], bias: 0) })
  }

  init(filledWith x: Double) { self.init(weights: [x, x], bias: 0) }
  @derivative(of: init(filledWith:))
  static func filledDerivative(filledWith x: Double) -> (value: Dense, pullback: (TangentVector) -> Double) {
    (Dense(filledWith: x), { $0.weights[0] * 10 })
  }
}

func handWritten() {
  print(cube(2), gradient(at: 2.0, of: cube), pullback(at: 2.0) { cube(cube($0)) * $0 }(1))
  print(gradient(at: 3.0) { clipped($0 * 2) * 10 }, gradient(at: Float(3)) { clipped($0) * 0.5 })
  print(gradient(at: 3.0) { fixed($0) * 5 }, gradient(at: 3.0, of: doubled))
  print(gradient(at: [1.0, 2.0]) { doubled($0)[0] * doubled($0[1]) })
  print(gradient(at: 2.0) { product(5, $0, "abc") }, gradient(at: 2.0) { product($0, $0, "abc") })
  print(gradient(at: 3.0) { tgamma($0) }, gradient(at: 1.0, 2.0) { min($0, $1) * Double(min(2, 3)) })
  print(
    gradient(at: [1.0, 2.0], 3.0) { values, x in
      var values = values
      values.update(at: 0, with: x * x)
      return values[0] * values[1]
    })
  let dense = Dense(weights: [2, 3], bias: 1)
  print(gradient(at: dense, 2.0) { $0.mixed($1) * 2 }, gradient(at: dense) { $0.norm })
  print(gradient(at: 2.0) { Dense(filledWith: $0).spread })
}

for _ in 0..<(Int(CommandLine.arguments.last!) ?? 1) {
  attributes()
  tangents()
  handWritten()
}
