/// A function whose pullback was written by hand.
public struct _Custom<A, R> {
  let function: (A) -> (value: R, pullback: (R) -> A)
  let walkPoint: _Walk<A>
  let walkValue: _Walk<R>

  public init(
    _ walkPoint: @escaping _Walk<A>, _ walkValue: @escaping _Walk<R>,
    _ function: @escaping (A) -> (value: R, pullback: (R) -> A)
  ) {
    self.function = function
    self.walkPoint = walkPoint
    self.walkValue = walkValue
  }
}

@_silgen_name("whittle_custom_value")
public func _value<A, R>(at point: A, of custom: _Custom<A, R>) -> R {
  custom.function(point).value
}

/// A hand-written pullback, from the leaves of a value to those of the argument.
struct LinearMap {
  let outputs: Int
  let pullBack: ([Double]) -> [Double]

  /// Only the pullback is known, so this calls it once for each output.
  func pushForward(_ tangent: [Double]) -> [Double] {
    (0..<outputs).map { output in
      let row = pullBack((0..<outputs).map { $0 == output ? 1 : 0 })
      return zip(tangent, row).reduce(0) { $0 + _scale($1.0, $1.1) }
    }
  }
}

/// The outcome of one call of such a function.
public final class _CustomResult<A, R> {
  let custom: _Custom<A, R>
  let value: R
  let map: LinearMap

  init(at point: A, of custom: _Custom<A, R>) {
    let (value, pullback) = custom.function(point)
    let inputs = _leaves(of: point, custom.walkPoint).count
    self.custom = custom
    self.value = value
    map = LinearMap(outputs: _leaves(of: value, custom.walkValue).count) { vector in
      let pulled = pullback(_filled(value, with: vector, custom.walkValue))
      let leaves = _leaves(of: pulled, custom.walkPoint)
      guard leaves.count == inputs else {
        fatalError("a pullback's result is not shaped like the function's argument")
      }
      return leaves
    }
  }
}

@_silgen_name("whittle_custom_linearize")
public func _linearize<A, R>(at point: A, of custom: _Custom<A, R>) -> _CustomResult<A, R> {
  _CustomResult(at: point, of: custom)
}

@_silgen_name("whittle_custom_result")
public func _value<A, R>(of result: _CustomResult<A, R>) -> R { result.value }

@_silgen_name("whittle_custom_forward")
public func _pushForward<A, R>(_ tangent: A, through result: _CustomResult<A, R>) -> R {
  let leaves = result.map.pushForward(_leaves(of: tangent, result.custom.walkPoint))
  return _filled(result.value, with: leaves, result.custom.walkValue)
}

@_silgen_name("whittle_custom_record")
public func _record<A, R>(_ numbers: A, through result: _CustomResult<A, R>, on tape: inout _Tape)
  -> R
{
  let inputs = _leaves(of: numbers, result.custom.walkPoint, .collectNumbers).map { Int($0) }
  let outputs = tape.count..<tape.count + result.map.outputs
  tape.calls.append((inputs, outputs, result.map))
  for _ in outputs { _ = _record(0, 0, 0, 0, on: &tape) }
  var cursor = _Cursor(.number)
  cursor.position = outputs.lowerBound - 1
  var numbered = result.value
  result.custom.walkValue(&numbered, &cursor)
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

@inlinable @_silgen_name("whittle_to_tangent")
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
