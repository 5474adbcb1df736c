import Glibc

/// A derivative times a partial derivative. Zero wins over infinity and NaN, so that a singular
/// point that the result does not depend on spoils nothing, in whichever order the modes multiply.
@inlinable @inline(__always) @_silgen_name("whittle_scale")
public func _scale(_ derivative: Double, _ partial: Double) -> Double {
  derivative == 0 ? derivative : partial == 0 ? 0 : derivative * partial
}

/// The linear map of one run of a function: each step is a weighted sum of two earlier steps.
/// Step 0 stands for all constants, and the leaves of the arguments come next.
public struct _Tape {
  @usableFromInline struct Step {
    @usableFromInline var first: UInt32, second: UInt32
    @usableFromInline var firstWeight: Double, secondWeight: Double

    @inlinable init(_ first: Int, _ firstWeight: Double, _ second: Int, _ secondWeight: Double) {
      self.first = UInt32(truncatingIfNeeded: first)
      self.second = UInt32(truncatingIfNeeded: second)
      self.firstWeight = firstWeight
      self.secondWeight = secondWeight
    }
  }

  /// Owns the steps. Only one copy of a tape may record.
  @usableFromInline final class Storage {
    var memory: UnsafeMutableRawPointer?

    /// A step's number has to fit in the bits of a finite Float.
    @usableFromInline @inline(never)
    func resize(to capacity: Int) -> UnsafeMutablePointer<Step> {
      guard capacity < Float.infinity.bitPattern,
        let resized = realloc(memory, capacity * MemoryLayout<Step>.stride)
      else { fatalError("the function takes too many steps to differentiate") }
      memory = resized
      return resized.bindMemory(to: Step.self, capacity: capacity)
    }

    deinit { free(memory) }
  }

  @usableFromInline let storage = Storage()
  @usableFromInline let inputs: Int
  @usableFromInline var count: Int
  @usableFromInline var capacity: Int
  @usableFromInline var steps: UnsafeMutablePointer<Step>
  /// The calls of functions with hand-written pullbacks, in order. The steps that are their outputs
  /// hold nothing.
  @usableFromInline var calls: [_CustomCall] = []
  @usableFromInline var callInputs = _Cursor(.collectNumbers)

  @usableFromInline init(inputs: Int) {
    self.inputs = inputs
    count = inputs + 1
    capacity = count + 1024
    steps = storage.resize(to: capacity)
  }

  /// Turns the derivatives by the steps of the result into those by the inputs.
  @usableFromInline func pullBack(_ seeds: [Double], from outputs: [Double]) -> [Double] {
    guard seeds.count == outputs.count else { fatalError("the vector is not shaped like the result") }
    var sums = [Double](repeating: 0, count: count)
    for (output, seed) in zip(outputs, seeds) { sums[Int(output)] += seed }
    var (end, derivatives) = (count, _Cursor(.collect))
    for call in calls.reversed() {
      pullBack(&sums, through: call.outputs.upperBound..<end)
      end = call.outputs.lowerBound
      guard sums[call.outputs].contains(where: { $0 != 0 }) else { continue }
      call.pullBack(&sums, from: end, to: &derivatives, count: call.inputs.count)
      for (input, sum) in zip(call.inputs, derivatives.values) {
        sums[Int(callInputs.values[input])] += sum
      }
    }
    pullBack(&sums, through: inputs + 1..<end)
    return Array(sums[1..<inputs + 1])
  }

  private func pullBack(_ sums: inout [Double], through numbers: Range<Int>) {
    sums.withUnsafeMutableBufferPointer { sums in
      for number in numbers.reversed() {
        let (step, sum) = (steps[number], sums[number])
        sums[Int(step.first)] += _scale(sum, step.firstWeight)
        sums[Int(step.second)] += _scale(sum, step.secondWeight)
      }
    }
  }

  @usableFromInline func pushForward(_ seeds: [Double], to outputs: [Double]) -> [Double] {
    guard seeds.count == inputs else { fatalError("the vector is not shaped like the argument") }
    var sums = [0] + seeds
    sums.reserveCapacity(count)
    for call in calls {
      pushForward(&sums, upTo: call.outputs.lowerBound)
      let tangent = callInputs.values[call.inputs].map { sums[Int($0)] }
      sums += call.pushForward(tangent, outputs: call.outputs.count)
    }
    pushForward(&sums, upTo: count)
    return outputs.map { sums[Int($0)] }
  }

  private func pushForward(_ sums: inout [Double], upTo end: Int) {
    for number in sums.count..<end {
      let step = steps[number]
      let first = _scale(sums[Int(step.first)], step.firstWeight)
      sums.append(first + _scale(sums[Int(step.second)], step.secondWeight))
    }
  }
}

/// Appends a step and returns its number.
@inlinable @inline(__always) @_silgen_name("whittle_record")
public func _record(
  _ first: Int, _ firstWeight: Double, _ second: Int, _ secondWeight: Double, on tape: inout _Tape
) -> Int {
  let number = tape.count
  if _slowPath(number == tape.capacity) {
    tape.capacity *= 2
    tape.steps = tape.storage.resize(to: tape.capacity)
  }
  (tape.steps + number).initialize(to: _Tape.Step(first, firstWeight, second, secondWeight))
  tape.count = number &+ 1
  return number
}

/// Takes the step numbers of the argument, and the argument. Returns the same of the result.
public typealias _Recorder<A, R> = (inout _Tape, A, A) -> (R, R)

/// An empty tape for a run at this point, and the step numbers of the point's leaves.
@inlinable @_silgen_name("whittle_begin_recording")
public func _beginRecording<A>(at point: A, _ walk: _Walk<A>) -> (_Tape, A) {
  var numbered = point
  var cursor = _Cursor(.number)
  walk(&numbered, &cursor)
  return (_Tape(inputs: cursor.position), numbered)
}

/// A function's value at a point, and its linear map there.
public final class _Linearization<A, R> {
  @usableFromInline let result: R
  @usableFromInline let point: A
  @usableFromInline let tape: _Tape
  @usableFromInline let outputs: [Double]
  @usableFromInline let walkPoint: _Walk<A>
  @usableFromInline let walkValue: _Walk<R>

  @inlinable public init(
    recorded tape: _Tape, _ point: A, _ numbers: R, _ value: R, _ walkPoint: @escaping _Walk<A>,
    _ walkValue: @escaping _Walk<R>
  ) {
    self.result = value
    self.point = point
    self.tape = tape
    self.outputs = _leaves(of: numbers, walkValue, .collectNumbers)
    self.walkPoint = walkPoint
    self.walkValue = walkValue
  }

  @inlinable public var value: R {
    @_silgen_name("whittle_linearized_value") get { result }
  }

  @inlinable @_silgen_name("whittle_linearized_gradient")
  public func gradient() -> A {
    _filled(point, with: tape.pullBack([1], from: outputs), walkPoint)
  }

  @inlinable @_silgen_name("whittle_linearized_pullback")
  public func pullback(_ vector: R) -> A {
    _filled(point, with: tape.pullBack(_leaves(of: vector, walkValue), from: outputs), walkPoint)
  }

  @inlinable @_silgen_name("whittle_linearized_differential")
  public func differential(_ vector: A) -> R {
    _filled(value, with: tape.pushForward(_leaves(of: vector, walkPoint), to: outputs), walkValue)
  }
}

extension _Linearization {
  /// Transparent, so that an enclosing operator sees the call of the recorder.
  @_transparent @_alwaysEmitIntoClient
  public convenience init(
    at point: A, _ recorder: _Recorder<A, R>, _ walkPoint: @escaping _Walk<A>,
    _ walkValue: @escaping _Walk<R>
  ) {
    let start = _beginRecording(at: point, walkPoint)
    var tape = start.0
    let (numbers, value) = recorder(&tape, start.1, point)
    self.init(recorded: tape, point, numbers, value, walkPoint, walkValue)
  }
}

/// A function that can be linearized at any point.
public struct _Recorded<A, R> {
  @usableFromInline let recorder: _Recorder<A, R>
  @usableFromInline let walkPoint: _Walk<A>
  @usableFromInline let walkValue: _Walk<R>

  @inlinable public init(
    _ recorder: @escaping _Recorder<A, R>, _ walkPoint: @escaping _Walk<A>,
    _ walkValue: @escaping _Walk<R>
  ) {
    self.recorder = recorder
    self.walkPoint = walkPoint
    self.walkValue = walkValue
  }

  @inlinable public func linearized(at point: A) -> _Linearization<A, R> {
    _Linearization(at: point, recorder, walkPoint, walkValue)
  }
}
