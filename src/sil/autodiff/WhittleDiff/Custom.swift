/// A function whose pullback was written by hand.
public struct _Custom<A, R> {
  @usableFromInline let function: (A) -> (value: R, pullback: (R) -> A)
  @usableFromInline let walkPoint: _Walk<A>
  @usableFromInline let walkValue: _Walk<R>

  @inlinable public init(
    _ walkPoint: @escaping _Walk<A>, _ walkValue: @escaping _Walk<R>,
    _ function: @escaping (A) -> (value: R, pullback: (R) -> A)
  ) {
    self.function = function
    self.walkPoint = walkPoint
    self.walkValue = walkValue
  }
}

@inlinable @_silgen_name("whittle_custom_value")
public func _value<A, R>(at point: A, of custom: _Custom<A, R>) -> R {
  custom.function(point).value
}

/// One call of such a function, as a map from the leaves of its value to those of its argument.
public class _CustomCall {
  /// On a tape, where `callInputs` has the steps of the argument, and the steps of the value.
  @usableFromInline final var inputs = 0..<0
  @usableFromInline final var outputs = 0..<0

  @inlinable init() {}

  /// Reads the weights from one cursor, and writes the derivatives to the other.
  @usableFromInline func pullBack(_ weights: inout _Cursor, to derivatives: inout _Cursor) {}

  /// Leaves the derivatives in `derivatives`, a cursor that is used again to spare allocations.
  final func pullBack(
    _ sums: inout [Double], from start: Int, to derivatives: inout _Cursor, count: Int
  ) {
    var weights = _Cursor(.fill)
    weights.position = start
    swap(&weights.values, &sums)
    derivatives.values.removeAll(keepingCapacity: true)
    pullBack(&weights, to: &derivatives)
    swap(&weights.values, &sums)
    guard derivatives.values.count == count else {
      fatalError("a pullback's result is not shaped like the function's argument")
    }
  }

  /// Only the pullback is known, so this calls it once for each output.
  @usableFromInline final func pushForward(_ tangent: [Double], outputs count: Int) -> [Double] {
    var weights = [Double](repeating: 0, count: count)
    var row = _Cursor(.collect)
    return (0..<count).map { output in
      weights[output] = 1
      pullBack(&weights, from: 0, to: &row, count: tangent.count)
      weights[output] = 0
      return zip(tangent, row.values).reduce(0) { $0 + _scale($1.0, $1.1) }
    }
  }
}

public final class _CustomResult<A, R>: _CustomCall {
  @usableFromInline let value: R
  @usableFromInline let pullback: (R) -> A
  @usableFromInline let walkPoint: _Walk<A>
  @usableFromInline let walkValue: _Walk<R>

  @inlinable init(at point: A, of custom: _Custom<A, R>) {
    (value, pullback) = custom.function(point)
    walkPoint = custom.walkPoint
    walkValue = custom.walkValue
    super.init()
  }

  @inlinable override func pullBack(_ weights: inout _Cursor, to derivatives: inout _Cursor) {
    var vector = value
    walkValue(&vector, &weights)
    var pulled = pullback(vector)
    walkPoint(&pulled, &derivatives)
  }

  @inlinable deinit {}
}

@inlinable @_silgen_name("whittle_custom_linearize")
public func _linearize<A, R>(at point: A, of custom: _Custom<A, R>) -> _CustomResult<A, R> {
  _CustomResult(at: point, of: custom)
}

@inlinable @_silgen_name("whittle_custom_result")
public func _value<A, R>(of result: _CustomResult<A, R>) -> R { result.value }

@inlinable @_silgen_name("whittle_custom_forward")
public func _pushForward<A, R>(_ tangent: A, through result: _CustomResult<A, R>) -> R {
  let leaves = result.pushForward(
    _leaves(of: tangent, result.walkPoint),
    outputs: _leaves(of: result.value, result.walkValue).count)
  return _filled(result.value, with: leaves, result.walkValue)
}

@inlinable @_silgen_name("whittle_custom_record")
public func _record<A, R>(_ numbers: A, through result: _CustomResult<A, R>, on tape: inout _Tape)
  -> R
{
  var numbers = numbers
  let start = tape.callInputs.values.count
  result.walkPoint(&numbers, &tape.callInputs)
  result.inputs = start..<tape.callInputs.values.count
  var (numbered, cursor) = (result.value, _Cursor(.number))
  cursor.position = tape.count - 1
  result.walkValue(&numbered, &cursor)
  result.outputs = tape.count..<cursor.position + 1
  for _ in result.outputs { _ = _record(0, 0, 0, 0, on: &tape) }
  tape.calls.append(result)
  return numbered
}

// What generated code needs for one call of a function that has a `@derivative(of:)`.

/// `pullBack` takes the weights on the value, and sets the leaves of a cleared copy of the point.
@inlinable @_silgen_name("whittle_custom_call")
public func _custom<A, R>(
  value: R, _ walkPoint: @escaping _Walk<A>, _ walkValue: @escaping _Walk<R>,
  _ pullBack: @escaping (_ weights: R, _ derivative: inout A) -> Void
) -> _Custom<A, R> {
  _Custom(walkPoint, walkValue) { point in
    var (zero, cursor) = (point, _clearingCursor())
    walkPoint(&zero, &cursor)
    let pullback = { [zero] (weights: R) in
      var derivative = zero
      pullBack(weights, &derivative)
      return derivative
    }
    return (value, pullback)
  }
}

@inlinable @_silgen_name("whittle_as_tangent")
public func _tangentVector<T, V: AdditiveArithmetic>(
  of derivative: T, _ bridge: @escaping _Bridge<T, V>
) -> V {
  _toTangent(derivative, zero: .zero, bridge)
}

// A linear pullback between scalars is called at once, for its partial derivatives. These give one
// to the value, which they return as it is.

@inlinable @inline(__always) @_silgen_name("whittle_attach_Double")
public func _attach(to value: Double, _ argument: Double, _ partial: Double) -> Double { value }

@inlinable @inline(__always) @_silgen_name("whittle_attach_Float")
public func _attach(to value: Float, _ argument: Float, _ partial: Float) -> Float { value }

@inlinable @inline(__always) @_silgen_name("whittle_rule_attach")
public func _attachRule(x: Double, y: Double, z: Double, r: Double) -> _Partials { (1, z, 0) }
