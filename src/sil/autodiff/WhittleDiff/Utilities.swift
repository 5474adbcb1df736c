/// Returns `value`, which differentiation then takes for a constant.
@inlinable @_semantics("autodiff.nonvarying") @_silgen_name("whittle_without_derivative")
public func withoutDerivative<T>(at value: T) -> T { value }

/// Calls `body` with `value` as a constant.
@_transparent @_alwaysEmitIntoClient
public func withoutDerivative<T, R>(at value: T, in body: (T) -> R) -> R {
  body(withoutDerivative(at: value))
}

extension Differentiable {
  /// Moves by a derivative that has the type of its value, such as `slopes.map { -rate * $0 }`.
  /// The last parameter keeps swiftc from inferring that `TangentVector` is `Self`.
  @_transparent @_alwaysEmitIntoClient @_disfavoredOverload
  public mutating func move(by offset: Self, _: Void = ()) {
    move(by: _toTangent(offset, zero: TangentVector.zero, _bridge()))
  }
}

// Sources spell these two with a small letter, which plain_source.h changes.
extension Array {
  /// Like `map`, and differentiable by the elements and by what `transform` captures.
  @inlinable
  public func DifferentiableMap<Result>(_ transform: (Element) -> Result) -> [Result] {
    map(transform)
  }

  /// Like `reduce`, and differentiable by the elements, `initial` and what `combine` captures.
  @inlinable
  public func DifferentiableReduce<Result>(
    _ initial: Result, _ combine: (Result, Element) -> Result
  ) -> Result {
    reduce(initial, combine)
  }
}

/// A derivative of any differentiable type. Two that meet must have the same type and shape, unless
/// one is `zero`.
public struct AnyDerivative: AdditiveArithmetic, Differentiable {
  public typealias TangentVector = AnyDerivative

  private struct Arithmetic {
    let zero: Any
    let add: (Any, Any) -> Any
    let subtract: (Any, Any) -> Any
    let equal: (Any, Any) -> Bool
  }

  /// The wrapped value. That of `zero` is `()`.
  public let base: Any
  private let arithmetic: Arithmetic?

  public init<T: AdditiveArithmetic>(_ base: T) { self.init(base, zero: .zero, +, -, ==) }

  @_transparent @_alwaysEmitIntoClient
  public init<T>(_ base: T) { self.init(_base: base, _walk()) }

  public init<T>(_base base: T, _ walk: @escaping _Walk<T>) {
    func combine(_ operation: @escaping (Double, Double) -> Double) -> (T, T) -> T {
      { left, right in
        let leaves = (_leaves(of: left, walk), _leaves(of: right, walk))
        guard leaves.0.count == leaves.1.count else { fatalError("derivatives differ in shape") }
        return _filled(left, with: zip(leaves.0, leaves.1).map(operation), walk)
      }
    }
    self.init(base, zero: combine { _, _ in 0 }(base, base), combine(+), combine(-)) {
      _leaves(of: $0, walk) == _leaves(of: $1, walk)
    }
  }

  private init<T>(
    _ base: T, zero: T, _ add: @escaping (T, T) -> T, _ subtract: @escaping (T, T) -> T,
    _ equal: @escaping (T, T) -> Bool
  ) {
    func open(_ value: Any) -> T {
      guard type(of: value) == T.self else {
        fatalError("derivatives of \(T.self) and \(type(of: value)) do not match")
      }
      return value as! T
    }
    self.base = base
    arithmetic = Arithmetic(
      zero: zero, add: { add(open($0), open($1)) }, subtract: { subtract(open($0), open($1)) },
      equal: { type(of: $0) == type(of: $1) && equal(open($0), open($1)) })
  }

  private init(_ base: Any, _ arithmetic: Arithmetic?) {
    (self.base, self.arithmetic) = (base, arithmetic)
  }

  public static var zero: AnyDerivative { AnyDerivative((), nil) }

  public static func + (left: Self, right: Self) -> Self {
    guard let (arithmetic, x, y) = operands(left, right) else { return .zero }
    return AnyDerivative(arithmetic.add(x, y), arithmetic)
  }

  public static func - (left: Self, right: Self) -> Self {
    guard let (arithmetic, x, y) = operands(left, right) else { return .zero }
    return AnyDerivative(arithmetic.subtract(x, y), arithmetic)
  }

  public static func == (left: Self, right: Self) -> Bool {
    guard let (arithmetic, x, y) = operands(left, right) else { return true }
    return arithmetic.equal(x, y)
  }

  /// `zero` takes the type of the other operand. Nil if both are `zero`.
  private static func operands(_ left: Self, _ right: Self) -> (Arithmetic, Any, Any)? {
    guard let arithmetic = left.arithmetic ?? right.arithmetic else { return nil }
    let value = { (each: Self) in each.arithmetic == nil ? arithmetic.zero : each.base }
    return (arithmetic, value(left), value(right))
  }
}

// The gradient by a few scalars takes one forward run with a tangent for each, and no tape. The
// seeds use -0.0 because adding it folds away, and the final `+ 0` turns it back into 0.0.

@inlinable @_silgen_name("whittle_convert_tangent")
public func _convert<T: BinaryFloatingPoint, R: BinaryFloatingPoint>(_ tangent: R) -> T {
  T(tangent) + 0
}

@_transparent @_alwaysEmitIntoClient
public func _gradient<T: BinaryFloatingPoint, R: BinaryFloatingPoint>(
  at point: T, _ run: (T, T) -> (R, R)
) -> (value: R, gradient: T) {
  let (dx, value) = run(1, point)
  return (value, _convert(dx))
}

@_transparent @_alwaysEmitIntoClient
public func _gradient<T: BinaryFloatingPoint, U: BinaryFloatingPoint, R: BinaryFloatingPoint>(
  at x: T, _ y: U, _ run: (T, T, U, U, T, U) -> (R, R, R)
) -> (value: R, gradient: (T, U)) {
  let (dx, dy, value) = run(1, -0.0, -0.0, 1, x, y)
  return (value, (_convert(dx), _convert(dy)))
}

@_transparent @_alwaysEmitIntoClient
public func _gradient<
  T: BinaryFloatingPoint, U: BinaryFloatingPoint, V: BinaryFloatingPoint, R: BinaryFloatingPoint
>(
  at x: T, _ y: U, _ z: V, _ run: (T, T, T, U, U, U, V, V, V, T, U, V) -> (R, R, R, R)
) -> (value: R, gradient: (T, U, V)) {
  let (dx, dy, dz, value) = run(1, -0.0, -0.0, -0.0, 1, -0.0, -0.0, -0.0, 1, x, y, z)
  return (value, (_convert(dx), _convert(dy), _convert(dz)))
}
