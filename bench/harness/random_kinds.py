"""What random Swift functions need to use generics, SIMD, enums, nesting or attributes."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Kind:
    """The templates are like those of random_swift."""

    prelude: str = ""
    # Lines that open each function, and a term of its result that reads what they declare.
    variables: list[str] = field(default_factory=list)
    result: str = ""
    values: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    # Expressions in x, y and z that differentiate the function {g}. One becomes the function.
    wrappers: list[str] = field(default_factory=list)
    # The prelude has `pack` and `unpack`, between three Doubles and an argument of this kind.
    has_packing: bool = False


GENERIC = Kind(
    prelude="""
protocol Layer {
  associatedtype Input
  associatedtype Output
  var gain: Double { get set }
  func callAsFunction(_ input: Input) -> Output
}
extension Layer {
  func all(_ inputs: [Input]) -> [Output] { inputs.map { self($0) } }
}
struct Dense<T: BinaryFloatingPoint>: Layer {
  var weights: [T]
  var gain = 0.5
  func callAsFunction(_ input: [T]) -> T { zip(weights, input).map(*).reduce(0, +) * T(gain) }
}
struct Wave: Layer {
  var gain: Double
  func callAsFunction(_ input: Double) -> Double { sin(input * gain) }
}
struct Sequential<A: Layer, B: Layer>: Layer where A.Output == B.Input {
  var first: A
  var second: B
  var gain = 1.0
  func callAsFunction(_ input: A.Input) -> B.Output { second(first(input)) }
}
func amplify<L: Layer>(_ layer: inout L, by factor: Double) { layer.gain *= factor }
func soften<T: BinaryFloatingPoint>(_ x: T, _ y: T) -> T { x / (y * y + 1).squareRoot() }
func mean<C: Collection>(_ all: C) -> C.Element where C.Element: BinaryFloatingPoint {
  var sum: C.Element = 0
  for each in all { sum += each }
  return sum / C.Element(all.count)
}
func twice<T>(_ x: T, _ f: (T) -> T) -> T { f(f(x)) }
typealias Network = Sequential<Dense<Double>, Wave>
func pack(_ x: Double, _ y: Double, _ z: Double) -> Network {
  Sequential(first: Dense(weights: [x, y]), second: Wave(gain: z))
}
func unpack(_ net: Network) -> (Double, Double, Double) {
  (net.first.weights[0], net.first.weights[1], net.second.gain)
}
""",
    variables=["var net = pack(x, 0.5, z)"],
    result="net([y, 1])",
    values=[
        "net([{a}, {b}])",
        "net.all([[{a}, 1], [{b}, {c}]])[{i}]",
        "Sequential(first: net, second: Wave(gain: cos({a})))([{b}, 0.5])",
        "soften({a}, {b})",
        "mean(list)",
        "mean([{a}, {b}, {c}].dropFirst())",
        "twice({a}) {{ sin($0 + {k}) }}",
    ],
    steps=[
        "net = pack(sin({a}), cos({b}), tanh({c}))",
        "net.first.weights[{i}] = sin({a})",
        "amplify(&net.second, by: cos({a}))",
        "amplify(&net.first, by: sin({a}))",
        "pair = twice(pair) {{ Pair(a: sin($0.b), b: $0.a + {k}) }}",
    ],
    has_packing=True,
)

SIMD = Kind(
    prelude="""
struct Body {
  var position: SIMD3<Double>
  var spin: SIMD2<Double>
}
func dot<V: SIMD>(_ a: V, _ b: V) -> V.Scalar where V.Scalar: FloatingPoint { (a * b).sum() }
func pack(_ x: Double, _ y: Double, _ z: Double) -> SIMD3<Double> { SIMD3(x, y, z) }
func unpack(_ v: SIMD3<Double>) -> (Double, Double, Double) { (v.x, v.y, v.z) }
""",
    variables=["var body = Body(position: [x, 0.5, z], spin: SIMD2(repeating: y))"],
    result="body.position.sum() * body.spin.y",
    values=[
        "body.position[{j}]",
        "body.spin.x",
        "sin(dot(body.position, SIMD3({a}, 1, {b})))",
        "(body.spin * sin({a})).sum()",
        "SIMD4(body.position, {a}).highHalf[{i}]",
        "body.position.max()",
    ],
    steps=[
        "body.position[{j}] = {a}",
        "body.spin.y *= sin({a})",
        "body.position += SIMD3(sin({a}), 0.5, cos({b}))",
        "body.position *= cos({a})",
        "body.spin /= SIMD2(cos({a}) + 2, 1.5)",
        "body.spin = -body.spin",
        "body.spin = sin({a}) - body.spin",
        "body.spin = SIMD4(body.position, {a}).oddHalf",
    ],
    has_packing=True,
)

ENUMS = Kind(
    prelude="""
enum Term {
  case nothing
  case count(Int)
  case scalar(value: Double)
  case mixed(Pair, [Double])
  indirect case both(Term, Term)

  var value: Double {
    switch self {
    case .scalar(let value): value
    case .mixed(let pair, let items): sin(pair.a * items[1]) + pair.b
    case .both(let first, let second): sin(first.value) * cos(second.value)
    default: 0.5
    }
  }
  mutating func advance(by t: Double) {
    switch self {
    case .nothing: self = .count(1)
    case .count(let n): self = .scalar(value: t * Double(n))
    case .scalar(let value) where value > 0.1: self = .mixed(Pair(a: value, b: t), [1, t])
    case .both(var first, _):
      first.advance(by: t)
      self = first
    default: self = .both(self, .scalar(value: t))
    }
  }
}
func pack(_ x: Double, _ y: Double, _ z: Double) -> Term {
  .both(.scalar(value: x), .mixed(Pair(a: y, b: 0), [z]))
}
func unpack(_ term: Term) -> (Double, Double, Double) {
  guard case .both(.scalar(let x), .mixed(let pair, let items)) = term else { fatalError() }
  return (x, pair.a, items[0])
}
""",
    variables=["var term = Term.scalar(value: x)", "var terms = [Term.nothing, term]"],
    result="term.value * terms[1].value",
    values=[
        "term.value",
        "terms[{i}].value",
        "Term.both(term, .scalar(value: {a})).value",
        "terms.reduce(0) {{ sin($0) + $1.value }}",
    ],
    steps=[
        "term = {a} < {b} ? .scalar(value: {c}) : .count({j})",
        "term = .mixed(pair, list)",
        "term = .both(terms[{i}], .scalar(value: 0.25))",
        "term.advance(by: {a})",
        "terms[{i}].advance(by: sin({a}))",
        "terms[{i}] = term",
        "if case .scalar(let value) = term {{ {v} += sin(value) }}",
    ],
    has_packing=True,
)

NESTED = Kind(
    wrappers=[
        "derivative(at: x) {{ {g}($0, y, z) }}",
        "derivative(at: x, y, z, of: {g})",
        "gradient(at: x, y, z, of: {g}).1",
        "gradient(at: [x, z]) {{ {g}($0[0], y, $0[1]) }}[1]",
        "gradient(at: Pair(a: y, b: 0.3)) {{ {g}(x, $0.a, $0.b * z) }}.b",
        "pullback(at: x, y, z, of: {g})(y).0",
        "differential(at: x, y, z, of: {g})(z, 1, x)",
    ],
)

# The bodies hide their arguments, so only the hand-written pullbacks give the right derivative.
ATTRIBUTES = Kind(
    prelude="""
struct Cell: Differentiable {
  var weights: [Double]
  var bias: Double?
  @noDerivative var rate = 0.5

  @differentiable(reverse, wrt: (self, x))
  func callAsFunction(_ x: Double) -> Double { sin(weights[0] * x * rate) + weights[1] * bias! }

  var product: Double { withoutDerivative(at: weights[0] * weights[1]) }
  @derivative(of: product)
  func productDerivative() -> (value: Double, pullback: (Double) -> TangentVector) {
    (product, { TangentVector(weights: [$0 * weights[1], $0 * weights[0]], bias: .zero) })
  }

  mutating func scale(by k: Double) { weights[0] = withoutDerivative(at: weights[0] * k) }
  @derivative(of: scale)
  mutating func scaleDerivative(by k: Double)
    -> (value: Void, pullback: (inout TangentVector) -> Double)
  {
    let old = weights[0]
    scale(by: k)
    return ((), { let weight = $0.weights[0]; $0.weights[0] *= k; return weight * old })
  }
}
func wave(_ x: Double, _ y: Double) -> Double { withoutDerivative(at: sin(x) * y) }
@derivative(of: wave)
func waveDerivative(_ x: Double, _ y: Double)
  -> (value: Double, pullback: (Double) -> (Double, Double))
{
  (wave(x, y), { ($0 * cos(x) * y, $0 * sin(x)) })
}
func pick<T: Differentiable>(_ x: T, _ y: T, first: Bool) -> T {
  withoutDerivative(at: first ? x : y)
}
@derivative(of: pick)
func pickDerivative<T: Differentiable>(_ x: T, _ y: T, first: Bool)
  -> (value: T, pullback: (T.TangentVector) -> (T.TangentVector, T.TangentVector))
{
  (pick(x, y, first: first), { first ? ($0, .zero) : (.zero, $0) })
}
func twice(_ x: Double, _ f: @differentiable(reverse) (Double) -> Double) -> Double { f(f(x)) }
""",
    variables=["var cell = Cell(weights: [x, z], bias: y)"],
    result="cell(y)",
    values=[
        "cell({a})",
        "sin(cell.product)",
        "cell.rate * {a}",
        "wave({a}, cos({b}))",
        "wave(0.5, sin({a}))",
        "pick({a}, {b}, first: {a} < {c})",
        "pick(list, bag.items, first: {a} < {b})[{i}]",
        "twice({a}) {{ wave($0, cos({k})) }}",
    ],
    steps=[
        "cell = Cell(weights: [sin({a}), cos({b})], bias: tanh({c}))",
        "cell.scale(by: cos({a}))",
        "cell.rate = {a} < {b} ? 0.25 : 0.75",
        "cell = pick(cell, Cell(weights: [1, sin({a})], bias: 0.5), first: {b} < {c})",
        "pair = pick(pair, bag.pair, first: {a} < {b})",
    ],
)

PLAIN = Kind()
KINDS = {
    "plain": PLAIN,
    "generic": GENERIC,
    "simd": SIMD,
    "enums": ENUMS,
    "nested": NESTED,
    "attributes": ATTRIBUTES,
}
