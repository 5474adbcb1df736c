// A value's leaves are its Floats and Doubles, in a fixed order. A derivative of a value has the
// value's own type, so a walk over the leaves is all that the operators need to know of a type.

/// What a walk does at each leaf, and how far it has come.
public struct _Cursor {
  public enum Action { case clear, number, collect, collectNumbers, fill, fillNumbers }

  public let action: Action
  public var values: [Double]
  public var position = 0

  @inlinable public init(_ action: Action, _ values: [Double] = []) {
    self.action = action
    self.values = values
  }

  @inlinable @inline(__always) mutating func nextNumber() -> Int {
    position += 1
    return position
  }

  @inlinable @inline(__always) mutating func nextValue() -> Double { values[nextNumber() - 1] }
}

public typealias _Walk<T> = (inout T, inout _Cursor) -> Void

/// Whittle replaces each call with the walk over `T`.
@_silgen_name("whittle_walk") public func _walk<T>() -> _Walk<T>

@inlinable @inline(__always) @_silgen_name("whittle_visit_Double")
public func _visit(_ leaf: inout Double, _ cursor: inout _Cursor) {
  switch cursor.action {
  case .clear: leaf = 0
  case .number: leaf = Double(bitPattern: UInt64(cursor.nextNumber()))
  case .collect: cursor.values.append(leaf)
  case .collectNumbers: cursor.values.append(Double(leaf.bitPattern))
  case .fill: leaf = cursor.nextValue()
  case .fillNumbers: leaf = Double(bitPattern: UInt64(cursor.nextValue()))
  }
}

@inlinable @inline(__always) @_silgen_name("whittle_visit_Float")
public func _visit(_ leaf: inout Float, _ cursor: inout _Cursor) {
  switch cursor.action {
  case .clear: leaf = 0
  case .number: leaf = Float(bitPattern: UInt32(cursor.nextNumber()))
  case .collect: cursor.values.append(Double(leaf))
  case .collectNumbers: cursor.values.append(Double(leaf.bitPattern))
  case .fill: leaf = Float(cursor.nextValue())
  case .fillNumbers: leaf = Float(bitPattern: UInt32(cursor.nextValue()))
  }
}

@inlinable @_silgen_name("whittle_visit_Array")
public func _visit<T>(_ array: inout [T], _ cursor: inout _Cursor, _ walk: @escaping _Walk<T>) {
  for index in array.indices { walk(&array[index], &cursor) }
}

@inlinable @_silgen_name("whittle_visit_ArraySlice")
public func _visit<T>(
  _ slice: inout ArraySlice<T>, _ cursor: inout _Cursor, _ walk: @escaping _Walk<T>
) {
  for index in slice.indices { walk(&slice[index], &cursor) }
}

@inlinable @_silgen_name("whittle_visit_Optional")
public func _visit<T>(_ optional: inout T?, _ cursor: inout _Cursor, _ walk: @escaping _Walk<T>) {
  if optional != nil { walk(&optional!, &cursor) }
}

@inlinable @inline(__always) @_silgen_name("whittle_clearing_cursor")
public func _clearingCursor() -> _Cursor { _Cursor(.clear) }

@inlinable
func _leaves<T>(of value: T, _ walk: _Walk<T>, _ action: _Cursor.Action = .collect) -> [Double] {
  var value = value
  var cursor = _Cursor(action)
  walk(&value, &cursor)
  return cursor.values
}

/// A value like `shape` with other leaves.
@inlinable
func _filled<T>(
  _ shape: T, with leaves: [Double], _ walk: _Walk<T>, _ action: _Cursor.Action = .fill
) -> T {
  var value = shape
  var cursor = _Cursor(action, leaves)
  walk(&value, &cursor)
  return value
}

/// Makes `value` like `shape` in all but its leaves.
@inlinable @_silgen_name("whittle_reshape")
public func _reshape<T>(_ value: inout T, like shape: T, _ walk: @escaping _Walk<T>) {
  value = _filled(shape, with: _leaves(of: value, walk), walk)
}

/// What is left of generic code with an operator, whose known callers have been given instances.
@_silgen_name("whittle_unspecialized")
public func _unspecialized() -> Never {
  fatalError("generic code that uses a derivative was called with types that Whittle could not see")
}
