// Each function `check…` is differentiated forward and in reverse, and compared with differences.
import Glibc
import WhittleDiff

typealias Real = Double

struct Vector {
  var x: Real
  let y: Real
  var length: Double { (x * x + y * y).squareRoot() }
  static func + (a: Vector, b: Vector) -> Vector { Vector(x: a.x + b.x, y: a.y + b.y) }
  mutating func stretch(by factor: Double) { x *= factor }
}

struct Layer {
  var name = "a name too long to be stored inline"
  var sizes = [1]
  var rows: [[Double]]
  var bias: (scale: Float, shift: Double)

  func callAsFunction(_ input: [Double]) -> [Double] {
    var output: [Double] = []
    for row in rows {
      var sum = bias.shift
      for (weight, value) in zip(row, input) { sum += weight * value }
      output.append(tanh(sum) * Double(bias.scale))
    }
    return output
  }
}

struct Tree {
  var value: Double
  var children: [Tree] = []
  func total() -> Double { children.reduce(value) { $0 + $1.total() * value } }
}

struct Negative: Error {}
enum Shape { case flat, round }
let samples = [0.5, -1.5, 2.0]

func power(_ x: Double, _ n: Int) -> Double { n == 0 ? 1 : x * power(x, n - 1) }
func even(_ x: Double, _ n: Int) -> Double { n == 0 ? x : odd(sin(x), 1.5, n - 1) }
func odd(_ x: Double, _ y: Double, _ n: Int) -> Double { n == 0 ? y : even(x * y, n - 1) }
func polar(_ r: Double, _ t: Double) -> (x: Double, n: Int, y: [Double]) { (r * cos(t), 2, [r * t]) }
func accumulate(_ x: Double, into total: inout [Double]) { total[0] += x * total[1] }
func twice(_ x: Double, _ f: (Double) -> Double) -> Double { f(f(x)) }
func positive(_ x: Double) -> Double? { x > 0 ? x * x : nil }
func root(_ x: Double) throws -> [Double] {
  guard x >= 0 else { throw Negative() }
  return [sqrt(x)]
}

func checkTrigonometry(_ x: Double, _ y: Double) -> Double {
  let direct: Double = sin(x) * cos(y) + tan(x) + atan2(x, y)
  let inverse: Double = asin(x / 4) + 2 * acos(y / 4) + 3 * atan(x)
  return direct + inverse
}

func checkHyperbolic(_ x: Double, _ y: Double) -> Double {
  let direct: Double = sinh(x) * cosh(y) + tanh(x)
  let inverse: Double = asinh(x) + 2 * acosh(y + 4) + 3 * atanh(x / 4)
  return direct + inverse + erf(x) * erfc(y)
}

func checkPowers(_ x: Double, _ y: Double) -> Double {
  let up: Double = exp(x) + exp2(y) + expm1(x * y) + pow(x + 4, y) + pow(y, 2)
  let down: Double = log(x + 4) + log2(y + 4) + log10(x + 5) + log1p(y + 3)
  return up + down + sqrt(x + 4) * cbrt(y) + hypot(x, y)
}

func checkCorners(_ x: Double, _ y: Double) -> Double {
  let sizes: Double = abs(x) + 2 * fabs(y) + 3 * x.magnitude + copysign(x, y)
  let picks: Double = min(x, y) + 2 * max(x, y) + 4 * max(x, 0.1, y) + fmin(x, 0.2) + fmax(y, 0)
  let steps: Double = floor(x) * y + x.rounded() * x + y.rounded(.up) + fmod(x * 7, y)
  return sizes + picks + steps + fma(x, y, x) + x.truncatingRemainder(dividingBy: y)
}

func checkFloats(_ x: Double, _ y: Double) -> Double {
  let a = Float(x)
  let b: Float = sin(a) * tanh(a) + expf(-a) / Float(y) + pow(a, 2)
  return Double(b)
}

func checkBranches(_ x: Double, _ y: Double) -> Double {
  guard x != y && !x.isNaN else { return 0 }
  precondition(x < 10 || y < 10, "too large: \(x)")
  switch x > 0 ? Shape.flat : Shape.round {
  case .flat: return y > 0 ? -x * y : 3
  case .round: return x / y
  }
}

func checkLoops(_ x: Double, _ y: Double) -> Double {
  var (a, b) = (1.0, y)
  outer: for i in 1...4 {
    for j in stride(from: 0, to: 6, by: 2) {
      if j == 2 { continue }
      if i == 3 { break outer }
      (a, b) = (sin(b) + a * x, a)
    }
  }
  while abs(a) > 0.01 { a /= 3 }
  repeat { b = b * 0.5 + a } while b > 5
  swap(&a, &b)
  return a - 2 * b
}

func checkRecursion(_ x: Double, _ y: Double) -> Double { power(x, 5) + even(y, 4) + odd(1, x, 3) }

func checkStructs(_ x: Double, _ y: Double) -> Double {
  var v = Vector(x: 1, y: 2)
  for _ in 0..<2 { v = v + Vector(x: x, y: y) }
  v.stretch(by: y)
  let (a, n, b) = polar(x, v.length)
  return a * Double(n) + b[0]
}

func checkArrays(_ x: Double, _ y: Double) -> Double {
  var v = [x, 2]
  v[1] *= y
  v += samples
  v = v + Array(repeating: x * y, count: 2)
  let before = v
  accumulate(y, into: &v)
  v.swapAt(0, 3)
  v.insert(y, at: 1)
  v.append(contentsOf: before[1...2])
  v.insert(contentsOf: [x * x, y], at: 2)
  v.removeSubrange(3..<4)
  v.replaceSubrange(0..<1, with: [y * y])
  var sum = v.removeLast() * v.remove(at: 0) + (v.first ?? 0)
  for (i, e) in v.enumerated() { sum += e * Double(i) }
  for (e, n) in zip(v, 1...) { sum += e / Double(n) }
  sum *= before[before.firstIndex(of: x)!]
  for e in v.reversed() { sum = sum / 2 + e }
  for e in v.dropFirst() where e > 0 { sum += e }
  for i in before.indices { sum += before[i] * v[v.count - 1 - i] }
  return v.isEmpty ? 0 : sum
}

func checkNestedArrays(_ x: Double, _ y: Double) -> Double {
  var layer = Layer(rows: [[x, 1], [0.5, y]], bias: (2, x))
  layer.rows[1][0] *= y
  layer.name += "!"
  layer.sizes.append(1)
  layer.sizes[1] += 1
  return layer(layer([0.3, 0.4]))[layer.sizes[1] - 1]
}

func checkTrees(_ x: Double, _ y: Double) -> Double {
  Tree(value: x, children: [Tree(value: 2), Tree(value: y, children: [Tree(value: x)])]).total()
}

func checkClosures(_ x: Double, _ y: Double) -> Double {
  var total = 0.0
  func add(_ term: Double) { total += term * y }
  let scale = { (v: Double) in v * x }
  add(scale(y))
  add(twice(y) { sin($0) * x })
  return total + twice(2, scale)
}

func checkFolds(_ x: Double, _ y: Double) -> Double {
  let terms = (0..<3).map { samples[$0] * x }
  return zip(terms, samples).map { $0 * $1 + y }.reduce(y, *)
}

func checkOptionals(_ x: Double, _ y: Double) -> Double {
  var best: Double? = nil
  if let p = positive(x) { best = p * y }
  return (best ?? y * y) + (positive(y) ?? 1)
}

func checkErrors(_ x: Double, _ y: Double) -> Double {
  do { return try root(x)[0] * y } catch { return x * x }
}

struct Matrix {
  let rows: Int, columns: Int
  private(set) var cells: [Double]

  init(rows: Int, columns: Int, cell: (Int, Int) -> Double) {
    self.rows = rows
    self.columns = columns
    cells = []
    for row in 0..<rows { for column in 0..<columns { cells.append(cell(row, column)) } }
  }

  subscript(row: Int, column: Int) -> Double {
    get { cells[row * columns + column] }
    set { cells[row * columns + column] = newValue }
  }

  static func * (a: Matrix, b: Matrix) -> Matrix {
    Matrix(rows: a.rows, columns: b.columns) { row, column in
      (0..<a.columns).reduce(0) { $0 + a[row, $1] * b[$1, column] }
    }
  }
}

func checkMatrices(_ x: Double, _ y: Double) -> Double {
  var m = Matrix(rows: 2, columns: 2) { Double($0) * x + Double($1) * y + 1 }
  m[0, 1] *= x
  return (m * m)[1, 1]
}

func checkSoftmax(_ x: Double, _ y: Double) -> Double {
  let logits = [x, y, 0.25]
  let top = logits.max()!
  let powers = logits.map { exp($0 - top) }
  return -log(powers[0] / powers.reduce(0, +)) + logits.min()! * logits.sorted()[1] + logits.reduce(0, max)
}

func checkMoreFolds(_ x: Double, _ y: Double) -> Double {
  let v = [x, y, x * y, 3]
  var total = 0.0
  v.filter { $0 > 0 }.forEach { total += $0 * $0 }
  let grid = v.map { a in v.dropFirst().map { a * $0 } }
  total += grid.flatMap { $0 }.compactMap(positive).reduce(into: x) { $0 += sin($1) }
  let weighted = v.enumerated().map { index, value in value * Double(index) }
  return total + weighted.reduce(into: [y]) { $0.append($1 * $0.last!) }[3]
}

func scaling(by factor: Double) -> (Double) -> Double { { $0 * factor } }
func compose(_ f: @escaping (Double) -> Double, _ g: @escaping (Double) -> Double) -> (Double) ->
  Double
{
  { f(g($0)) }
}

enum Library {
  static let square = { (v: Double) in v * v }
  static let triple = scaling(by: 3)
}

func checkReturnedClosures(_ x: Double, _ y: Double) -> Double {
  let both = compose(scaling(by: x), sin)
  return both(y) + Library.square(x) * Library.triple(y)
}

func checkCapturedVariables(_ x: Double, _ y: Double) -> Double {
  var history = [x]
  let push = { (v: Double) in history.append(v * history.last!) }
  func visit(_ depth: Int) {
    if depth > 0 { visit(depth - 1) }
    push(y)
  }
  visit(2)
  defer { history.removeAll() }
  return history[3]
}

extension Double {
  var sigmoid: Double { 1 / (1 + exp(-self)) }
  func clamped(to range: ClosedRange<Double>) -> Double {
    Swift.min(Swift.max(self, range.lowerBound), range.upperBound)
  }
}

extension Array where Element == Double {
  var mean: Double { reduce(0, +) / Double(count) }
  func dot(_ other: [Double]) -> Double { zip(self, other).map(*).reduce(0, +) }
}

func checkExtensions(_ x: Double, _ y: Double) -> Double {
  [x.sigmoid, y.clamped(to: 0...1)].dot([y, [x, y, .pi].mean])
}

func checkMethodsInPlace(_ x: Double, _ y: Double) -> Double {
  var a = x
  a.negate()
  a.addProduct(x, y)
  var b = a * a + 1
  b.formSquareRoot()
  b = b.addingProduct(y, y) + Double.maximum(x, y) + (+x)
  if x.sign == .minus || !y.isFinite || (0.0...1.0).contains(y) { b *= 2 }
  return b + Double(signOf: x, magnitudeOf: y)
}

struct Particle {
  var position: (Double, Double)
  var velocity = (x: 0.0, y: 0.0)
  var mass = 1.0
  var speed: Double {
    get { hypot(velocity.x, velocity.y) }
    set { velocity.y = newValue }
  }
}

func checkSimulation(_ x: Double, _ y: Double) -> Double {
  var particles = [Particle](repeating: Particle(position: (1, 2)), count: 2)
  particles[0].position.0 = x
  particles[1].velocity = (y, x)
  for t in stride(from: 0.0, to: 1.0, by: 0.25) {
    for i in 0..<particles.count {
      let (px, py) = particles[i].position
      particles[i].velocity.x -= px * t
      particles[i].position = (px + particles[i].velocity.x, py + particles[i].velocity.y * 0.1)
    }
  }
  particles[1].mass += y * y
  particles[1].speed *= x
  return particles.map { $0.speed }.reduce(0, +) + particles[0].position.0
}

func checkTables(_ x: Double, _ y: Double) -> Double {
  var table = [[Double]](repeating: [Double](repeating: 0, count: 3), count: 3)
  for i in 0..<3 { (table[i][0], table[0][i]) = (x, y) }
  for i in 1..<3 { for j in (1..<3).reversed() { table[i][j] = table[i - 1][j] * table[i][0] } }
  let row: [Double]
  switch x {
  case ..<0: row = table[1]
  case 0...1: row = table[2]
  default: row = Array(table[2].reversed())
  }
  return row[2] + total(row[1...]) + sum(x, y, 2)
}

func total(_ slice: ArraySlice<Double>) -> Double {
  guard let first = slice.first else { return 0 }
  return first * first + total(slice.dropFirst())
}

func sum(_ terms: Double..., scale: Double = 2) -> Double { terms.reduce(0, +) * scale }

final class Settings {
  var rate = 0.5
  var calls = 0
  func apply(_ x: Double) -> Double {
    calls += 1
    return x * rate
  }
}

let settings = Settings()
let rates = ["slow": 0.1, "fast": 2.0]

func checkInactiveCode(_ x: Double, _ y: Double) -> Double {
  var log: [String] = []
  log.append("x = \(x), gamma = \(tgamma(y))")
  assert(!log.isEmpty)
  let shuffled = Set([3.0, 1.0]).sorted()
  return settings.apply(x) * rates["fast"]! + y * shuffled[1]
}

func checkNewton(_ x: Double, _ y: Double) -> Double {
  let target = x * x + y * y
  var guess = 1.0
  var steps = 0
  while true {
    let next = (guess + target / guess) / 2
    steps += 1
    if abs(next - guess) < 1e-12 || steps > 50 { return next }
    guess = next
  }
}

struct Point: AdditiveArithmetic {
  var x = 0.0, y = 0.0
  static var zero: Point { Point() }
  static func + (a: Point, b: Point) -> Point { Point(x: a.x + b.x, y: a.y + b.y) }
  static func - (a: Point, b: Point) -> Point { Point(x: a.x - b.x, y: a.y - b.y) }
}

func checkConformances(_ x: Double, _ y: Double) -> Double {
  var point = Point.zero
  point += Point(x: x, y: y)
  point -= Point(x: y * y, y: x)
  return [point, doubled(point)].map(\.x).reduce(1, *) + Set([1, 2]).map { $0 * y }.reduce(0, +)
}

protocol Square { var side: Double { get } }
extension Square { var area: Double { side * side } }
struct Tile: Square { var side: Double }

struct Complex<T: FloatingPoint> {
  var real: T, imaginary: T
  var norm: T { (real * real + imaginary * imaginary).squareRoot() }
}

func doubled<T: AdditiveArithmetic>(_ value: T) -> T { value + value }
func applied<T>(_ f: (T) -> T, to value: T) -> T { f(value) }
func blend<T: BinaryFloatingPoint>(_ x: T, _ all: [T]) -> T {
  var sum = -x * 2.5
  sum /= x * x + 1
  if sum < 0 { sum -= abs(x) }
  for each in all { sum *= each }
  return sum + all.map { $0 * x }.reduce(0, +)
}

func checkGenerics(_ x: Double, _ y: Double) -> Double {
  let norm = Complex(real: x, imaginary: doubled(y)).norm
  return Tile(side: norm).area + blend(x, [y, 2]) + applied({ $0 * y }, to: x)
}

func checkViewsOfViews(_ x: Double, _ y: Double) -> Double {
  let v = [x, y, x * y]
  var sum = zip(v, samples).prefix(2).map { $0 * $1 }.reduce(0, +)
  for (i, e) in v.enumerated().dropFirst() { sum += e * Double(i) }
  for (a, b) in zip(v, v).prefix(1) { sum += a * b }
  let backward = v.reversed().dropFirst()
  for e in backward { sum = sum / 2 + e }
  return sum + backward.first! * backward.prefix(1).reduce(1, *)
}

func checkStrides(_ x: Double, _ y: Double) -> Double {
  let times = stride(from: 0.5, to: 3, by: 1)
  var sum = times.enumerated().map { $1 * x }.reduce(y, *)
  for (e, t) in zip([x, y], Array(times)) { sum += e * t }
  for (e, n) in zip([x, y], stride(from: 5, to: 0, by: -2)) { sum += e * Double(n) }
  return sum
}

func checkLiteralsThatThrow(_ x: Double, _ y: Double) -> Double {
  do {
    let rows = [[x * y], try root(x), [y, try root(y)[0]]]
    return rows[0][0] * rows[1][0] * rows[2][1]
  } catch { return x * y }
}

struct Observed {
  weak var watcher: Settings?
  unowned var owner: Settings
  var value: Double
}

func checkWeakFields(_ x: Double, _ y: Double) -> Double {
  var first = Observed(watcher: settings, owner: settings, value: x)
  first.value *= y
  let second = first
  first.watcher = nil
  return second.value * second.watcher!.rate + first.value * first.owner.rate
}

func checkRemaindersInPlace(_ x: Double, _ y: Double) -> Double {
  var (a, b) = (x * 7, x * 5)
  a.formRemainder(dividingBy: y)
  b.formTruncatingRemainder(dividingBy: y)
  return a + 2 * b + 3 * (x * 9).remainder(dividingBy: y)
}
