// The protocol is swiftc's own, so that it derives `TangentVector` and checks `@derivative(of:)`.
// The operators of its module stay out of sight.
@_exported import protocol _Differentiation.Differentiable

/// Copies each number of a derivative to its place in a tangent vector, or else back.
public typealias _Bridge<T, V> = (inout T, inout V, _ toTangent: Bool) -> Void

/// Whittle replaces each call with the bridge between `T` and its tangent vector.
@_silgen_name("whittle_bridge") public func _bridge<T, V>() -> _Bridge<T, V>

@inlinable @inline(__always) @_silgen_name("whittle_bridge_number")
public func _bridge<T>(number: inout T, _ tangent: inout T, _ toTangent: Bool) {
  if toTangent { tangent = number } else { number = tangent }
}

/// The zero of an array's tangent vector is empty, and so fits an array of any length.
@inlinable func _isZero<T, V>(_ tangents: [V], for array: [T]) -> Bool {
  guard tangents.isEmpty || tangents.count == array.count else {
    fatalError("a tangent vector has \(tangents.count) elements, and its array \(array.count)")
  }
  return tangents.isEmpty
}

@inlinable @_silgen_name("whittle_bridge_numbers")
public func _bridge<T: Differentiable>(
  numbers: inout [T], _ tangent: inout [T].DifferentiableView, _ toTangent: Bool
) {
  if toTangent {
    tangent.base = numbers
  } else if !_isZero(tangent.base, for: numbers) {
    numbers = tangent.base
  }
}

@inlinable @_silgen_name("whittle_bridge_Array")
public func _bridge<T: Differentiable>(
  array: inout [T], _ tangent: inout [T].TangentVector, _ toTangent: Bool,
  _ bridge: @escaping _Bridge<T, T.TangentVector>
) {
  var tangents = toTangent ? Array(repeating: .zero, count: array.count) : tangent.base
  if _isZero(tangents, for: array) { return }
  for index in array.indices { bridge(&array[index], &tangents[index], toTangent) }
  tangent.base = tangents
}

@inlinable @_silgen_name("whittle_bridge_Optional")
public func _bridge<T: Differentiable>(
  optional: inout T?, _ tangent: inout T?.TangentVector, _ toTangent: Bool,
  _ bridge: @escaping _Bridge<T, T.TangentVector>
) {
  if toTangent { tangent.value = optional == nil ? nil : .zero }
  if optional != nil && tangent.value != nil { bridge(&optional!, &tangent.value!, toTangent) }
}

/// The tangent vector of a derivative that has the type of its value.
@inlinable @_silgen_name("whittle_to_tangent")
public func _toTangent<T, V>(_ derivative: __owned T, zero: __owned V, _ bridge: _Bridge<T, V>)
  -> V
{
  var (derivative, tangent) = (derivative, zero)
  bridge(&derivative, &tangent, true)
  return tangent
}

/// The reverse: a value like `shape`, with the numbers of the tangent vector.
@inlinable @_silgen_name("whittle_from_tangent")
public func _fromTangent<T, V>(
  _ tangent: V, like shape: T, _ walk: _Walk<T>, _ bridge: _Bridge<T, V>
) -> T {
  var (derivative, tangent, cursor) = (shape, tangent, _clearingCursor())
  walk(&derivative, &cursor)
  bridge(&derivative, &tangent, false)
  return derivative
}

#if LIBRARY_CONFORMS_VIEW
  /// The gradient of an array can be read and scaled as the array can.
  extension Array.DifferentiableView: @retroactive RandomAccessCollection,
    @retroactive MutableCollection
  {
    @inlinable public var startIndex: Int { 0 }
    @inlinable public var endIndex: Int { base.count }

    @inlinable public subscript(index: Int) -> Element {
      get { base[index] }
      _modify {
        // `base` has a getter and a setter, through which each change would copy the array.
        var elements = base
        base = []
        defer { base = elements }
        yield &elements[index]
      }
    }
  }
#endif
