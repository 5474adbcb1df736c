// The derivatives of reading a tape, for an operator inside a differentiated function. The shadow
// of a tape has the same steps, with the shadow of each weight in the weight's place.

/// Arithmetic on shadows, for one mode of the outer operator. Zero is the shadow of a constant.
protocol ShadowArithmetic {
  static var collect: _Cursor.Action { get }
  static var fill: _Cursor.Action { get }
  /// From a Double's shadow to what `collect` would make of it.
  static func decode(_ shadow: Double) -> Double
  mutating func add(_ shadow: Double, times factor: Double, to sum: inout Double)
}

struct Tangents: ShadowArithmetic {
  static var collect: _Cursor.Action { .collect }
  static var fill: _Cursor.Action { .fill }
  static func decode(_ shadow: Double) -> Double { shadow }

  func add(_ shadow: Double, times factor: Double, to sum: inout Double) {
    sum += _scale(shadow, factor)
  }
}

struct StepNumbers: ShadowArithmetic {
  static var collect: _Cursor.Action { .collectNumbers }
  static var fill: _Cursor.Action { .fillNumbers }
  static func decode(_ shadow: Double) -> Double { Double(shadow.bitPattern) }

  let tape: UnsafeMutablePointer<_Tape>

  func add(_ shadow: Double, times factor: Double, to sum: inout Double) {
    guard shadow != 0, factor != 0 else { return }
    sum = Double(_record(Int(sum), 1, Int(shadow), factor, on: &tape.pointee))
  }
}

/// The running sums of one reading of a tape, each with its shadow.
struct Sweep<Arithmetic: ShadowArithmetic> {
  let tape: _Tape
  let shadowTape: _Tape
  var arithmetic: Arithmetic
  var sums: [Double]
  var shadows: [Double]

  init(_ tape: _Tape, _ shadowTape: _Tape, _ arithmetic: Arithmetic) {
    guard tape.calls.isEmpty else {
      fatalError("cannot differentiate a derivative that is written by hand")
    }
    (self.tape, self.shadowTape, self.arithmetic) = (tape, shadowTape, arithmetic)
    sums = [Double](repeating: 0, count: tape.count)
    shadows = sums
  }

  /// The steps that a step reads, each with its weight and the weight's shadow.
  func terms(of number: Int) -> ((Int, Double, Double), (Int, Double, Double)) {
    let step = tape.steps[number]
    // The shadow of a constant tape is empty.
    let shadow = number < shadowTape.count ? shadowTape.steps[number] : _Tape.Step(0, 0, 0, 0)
    return (
      (Int(step.first), step.firstWeight, Arithmetic.decode(shadow.firstWeight)),
      (Int(step.second), step.secondWeight, Arithmetic.decode(shadow.secondWeight))
    )
  }

  mutating func add(_ source: Int, times weight: Double, _ weightShadow: Double, to target: Int) {
    guard source != 0, target != 0 else { return }
    sums[target] += _scale(sums[source], weight)
    arithmetic.add(shadows[source], times: weight, to: &shadows[target])
    arithmetic.add(weightShadow, times: sums[source], to: &shadows[target])
  }

  mutating func seed(_ numbers: [Int], _ seeds: [Double], _ seedShadows: [Double]) {
    guard seeds.count == numbers.count else { fatalError("the vector has the wrong shape") }
    for (index, number) in numbers.enumerated() where number != 0 {
      sums[number] += seeds[index]
      arithmetic.add(seedShadows[index], times: 1, to: &shadows[number])
    }
  }

  mutating func pullBack() {
    for number in (tape.inputs + 1..<tape.count).reversed() {
      let (first, second) = terms(of: number)
      add(number, times: first.1, first.2, to: first.0)
      add(number, times: second.1, second.2, to: second.0)
    }
  }

  mutating func pushForward() {
    for number in tape.inputs + 1..<tape.count {
      let (first, second) = terms(of: number)
      add(first.0, times: first.1, first.2, to: number)
      add(second.0, times: second.1, second.2, to: number)
    }
  }
}

extension _Linearization {
  /// Without a vector, this is the shadow of the gradient.
  func shadowOfPullback<S: ShadowArithmetic>(
    _ vector: (value: R, shadow: R)?, _ shadow: _Linearization, _ arithmetic: S
  ) -> A {
    var sweep = Sweep(tape, shadow.tape, arithmetic)
    sweep.seed(
      outputs.map { Int($0) }, vector.map { _leaves(of: $0.value, walkValue) } ?? [1],
      vector.map { _leaves(of: $0.shadow, walkValue, S.collect) } ?? [0])
    sweep.pullBack()
    return _filled(point, with: Array(sweep.shadows[1..<tape.inputs + 1]), walkPoint, S.fill)
  }

  func shadowOfDifferential<S: ShadowArithmetic>(
    _ vector: (value: A, shadow: A), _ shadow: _Linearization, _ arithmetic: S
  ) -> R {
    var sweep = Sweep(tape, shadow.tape, arithmetic)
    sweep.seed(
      Array(1..<tape.inputs + 1), _leaves(of: vector.value, walkPoint),
      _leaves(of: vector.shadow, walkPoint, S.collect))
    sweep.pushForward()
    return _filled(value, with: outputs.map { sweep.shadows[Int($0)] }, walkValue, S.fill)
  }
}

@_silgen_name("whittle_clear_Tape")
public func _clear(_ tape: inout _Tape) { tape = _Tape(inputs: tape.inputs) }

@_silgen_name("whittle_clear_Linearization")
public func _clear<A, R>(_ map: inout _Linearization<A, R>) {
  var zero = map.value
  var cursor = _Cursor(.clear)
  map.walkValue(&zero, &cursor)
  map = _Linearization(
    recorded: _Tape(inputs: map.tape.inputs), map.point, zero, zero, map.walkPoint, map.walkValue)
}

@_silgen_name("whittle_sweep_gradient_forward")
public func _sweepGradient<A, R>(_ shadow: _Linearization<A, R>, _ map: _Linearization<A, R>) -> A {
  map.shadowOfPullback(nil, shadow, Tangents())
}

@_silgen_name("whittle_sweep_gradient_record")
public func _sweepGradient<A, R>(
  _ shadow: _Linearization<A, R>, _ map: _Linearization<A, R>, on tape: inout _Tape
) -> A {
  withUnsafeMutablePointer(to: &tape) { map.shadowOfPullback(nil, shadow, StepNumbers(tape: $0)) }
}

@_silgen_name("whittle_sweep_pullback_forward")
public func _sweepPullback<A, R>(
  _ vectorShadow: R, _ shadow: _Linearization<A, R>, _ vector: R, _ map: _Linearization<A, R>
) -> A {
  map.shadowOfPullback((vector, vectorShadow), shadow, Tangents())
}

@_silgen_name("whittle_sweep_pullback_record")
public func _sweepPullback<A, R>(
  _ vectorShadow: R, _ shadow: _Linearization<A, R>, _ vector: R, _ map: _Linearization<A, R>,
  on tape: inout _Tape
) -> A {
  withUnsafeMutablePointer(to: &tape) {
    map.shadowOfPullback((vector, vectorShadow), shadow, StepNumbers(tape: $0))
  }
}

@_silgen_name("whittle_sweep_differential_forward")
public func _sweepDifferential<A, R>(
  _ vectorShadow: A, _ shadow: _Linearization<A, R>, _ vector: A, _ map: _Linearization<A, R>
) -> R {
  map.shadowOfDifferential((vector, vectorShadow), shadow, Tangents())
}

@_silgen_name("whittle_sweep_differential_record")
public func _sweepDifferential<A, R>(
  _ vectorShadow: A, _ shadow: _Linearization<A, R>, _ vector: A, _ map: _Linearization<A, R>,
  on tape: inout _Tape
) -> R {
  withUnsafeMutablePointer(to: &tape) {
    map.shadowOfDifferential((vector, vectorShadow), shadow, StepNumbers(tape: $0))
  }
}
