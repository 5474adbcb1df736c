/// Returns `value`, which differentiation then takes for a constant.
@inlinable @_silgen_name("whittle_without_derivative")
public func withoutDerivative<T>(at value: T) -> T { value }

/// Calls `body` with `value` as a constant.
@_transparent @_alwaysEmitIntoClient
public func withoutDerivative<T, R>(at value: T, in body: (T) -> R) -> R {
  body(withoutDerivative(at: value))
}

/// No operator asks for this protocol. It gives a type the names that Swift's own would.
public protocol Differentiable {}

extension Differentiable {
  public typealias TangentVector = Self

  /// Adds each Float and Double of `offset` to the one in the same place, except in a `let`.
  @_transparent @_alwaysEmitIntoClient
  public mutating func move(by offset: Self) { _move(&self, by: offset, _walkVariables()) }
}

extension Float: Differentiable {}
extension Double: Differentiable {}
extension Array: Differentiable where Element: Differentiable {}

@inlinable public func _move<T>(_ value: inout T, by offset: T, _ walk: _Walk<T>) {
  let (leaves, steps) = (_leaves(of: value, walk), _leaves(of: offset, walk))
  guard leaves.count == steps.count else { fatalError("the offset is not shaped like the value") }
  value = _filled(value, with: zip(leaves, steps).map(+), walk)
}

extension Array {
  /// Like `map`, and differentiable by the elements and by what `transform` captures.
  @inlinable
  public func differentiableMap<Result>(_ transform: (Element) -> Result) -> [Result] {
    map(transform)
  }

  /// Like `reduce`, and differentiable by the elements, `initial` and what `combine` captures.
  @inlinable
  public func differentiableReduce<Result>(
    _ initial: Result, _ combine: (Result, Element) -> Result
  ) -> Result {
    reduce(initial, combine)
  }
}

/// A derivative of any differentiable type. Two that meet must have the same type and shape, unless
/// one is `zero`.
public struct AnyDerivative: AdditiveArithmetic {
  /// The wrapped value. That of `zero` is `()`.
  public let base: Any
  private let leaves: [Double]
  private let refill: (([Double]) -> AnyDerivative)?

  @_transparent @_alwaysEmitIntoClient
  public init<T>(_ base: T) { self.init(_base: base, _walk()) }

  public init<T>(_base base: T, _ walk: @escaping _Walk<T>) {
    self.base = base
    leaves = _leaves(of: base, walk)
    refill = { AnyDerivative(_base: _filled(base, with: $0, walk), walk) }
  }

  private init() { (base, leaves, refill) = ((), [], nil) }

  public static var zero: AnyDerivative { AnyDerivative() }

  public static func + (left: Self, right: Self) -> Self { left.adding(right, times: 1) }
  public static func - (left: Self, right: Self) -> Self { left.adding(right, times: -1) }

  public static func == (left: Self, right: Self) -> Bool {
    if left.refill == nil || right.refill == nil {
      return (left.leaves + right.leaves).allSatisfy { $0 == 0 }
    }
    return type(of: left.base) == type(of: right.base) && left.leaves == right.leaves
  }

  private func adding(_ other: Self, times factor: Double) -> Self {
    guard let refillOther = other.refill else { return self }
    guard let refill else { return refillOther(other.leaves.map { 0 + factor * $0 }) }
    guard type(of: base) == type(of: other.base), leaves.count == other.leaves.count else {
      fatalError("derivatives of \(type(of: base)) and \(type(of: other.base)) do not match")
    }
    return refill(zip(leaves, other.leaves).map { $0 + factor * $1 })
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
