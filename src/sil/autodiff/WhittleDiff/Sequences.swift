// The loops that stand in for `map`, `reduce` and the like use these.

@inlinable @_silgen_name("whittle_elements")
public func _elements<S: Sequence>(_ sequence: S) -> [S.Element] { Array(sequence) }

@inlinable @_silgen_name("whittle_count")
public func _count<T>(_ array: [T]) -> Int { array.count }

@inlinable @_silgen_name("whittle_element")
public func _element<T>(_ array: [T], _ index: Int) -> T { array[index] }

@inlinable @_silgen_name("whittle_empty")
public func _empty<T>(capacity: Int) -> [T] {
  var array: [T] = []
  array.reserveCapacity(capacity)
  return array
}

@inlinable @_silgen_name("whittle_append")
public func _append<T>(_ element: T, to array: inout [T]) { array.append(element) }

@inlinable @_silgen_name("whittle_append_if")
public func _append<T>(if isIncluded: Bool, _ element: T, to array: inout [T]) {
  if isIncluded { array.append(element) }
}

@inlinable @_silgen_name("whittle_append_some")
public func _append<T>(some element: T?, to array: inout [T]) {
  if let element { array.append(element) }
}

@inlinable @_silgen_name("whittle_append_all")
public func _append<S: Sequence>(all elements: S, to array: inout [S.Element]) {
  array.append(contentsOf: elements)
}

// These do to `shadows` what `min()`, `max()` and `sorted()` do to `values`.

@inlinable @_silgen_name("whittle_select_min")
public func _min<S: Sequence>(_ shadows: S, by values: S) -> S.Element?
where S.Element: Comparable {
  zip(shadows, values).min { $0.1 < $1.1 }?.0
}

@inlinable @_silgen_name("whittle_select_max")
public func _max<S: Sequence>(_ shadows: S, by values: S) -> S.Element?
where S.Element: Comparable {
  zip(shadows, values).max { $0.1 < $1.1 }?.0
}

@inlinable @_silgen_name("whittle_select_sorted")
public func _sorted<S: Sequence>(_ shadows: S, by values: S) -> [S.Element]
where S.Element: Comparable {
  zip(shadows, values).sorted { $0.1 < $1.1 }.map { $0.0 }
}
