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
    steps = _Tape.resized(nil, to: capacity)
  }

  /// A step's number has to fit in the bits of a finite Float.
  @usableFromInline @inline(never)
  static func resized(_ steps: UnsafeMutableRawPointer?, to capacity: Int)
    -> UnsafeMutablePointer<Step>
  {
    guard capacity < Float.infinity.bitPattern,
      let memory = realloc(steps, capacity * MemoryLayout<Step>.stride)
    else { fatalError("the function takes too many steps to differentiate") }
    return memory.bindMemory(to: Step.self, capacity: capacity)
  }

  @inlinable func deallocate() { free(steps) }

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
    tape.steps = _Tape.resized(tape.steps, to: tape.capacity)
  }
  (tape.steps + number).initialize(to: _Tape.Step(first, firstWeight, second, secondWeight))
  tape.count = number &+ 1
  return number
}

/// Takes the step numbers of the argument, and the argument. Returns the same of the result.
public typealias _Recorder<A, R> = (inout _Tape, A, A) -> (R, R)

/// A function's value at a point, and its linear map there.
public final class _Linearization<A, R> {
  public let value: R
  @usableFromInline let point: A
  @usableFromInline let tape: _Tape
  @usableFromInline let outputs: [Double]
  @usableFromInline let walkPoint: _Walk<A>
  @usableFromInline let walkValue: _Walk<R>

  @inlinable public init(
    at point: A, _ recorder: _Recorder<A, R>, _ walkPoint: @escaping _Walk<A>,
    _ walkValue: @escaping _Walk<R>
  ) {
    var numbered = point
    var cursor = _Cursor(.number)
    walkPoint(&numbered, &cursor)
    var tape = _Tape(inputs: cursor.position)
    let (numbers, value) = recorder(&tape, numbered, point)
    self.value = value
    self.point = point
    self.tape = tape
    self.outputs = _leaves(of: numbers, walkValue, .collectNumbers)
    self.walkPoint = walkPoint
    self.walkValue = walkValue
  }

  @inlinable deinit { tape.deallocate() }

  @inlinable public func gradient() -> A {
    _filled(point, with: tape.pullBack([1], from: outputs), walkPoint)
  }

  @inlinable public func pullback(_ vector: R) -> A {
    _filled(point, with: tape.pullBack(_leaves(of: vector, walkValue), from: outputs), walkPoint)
  }

  @inlinable public func differential(_ vector: A) -> R {
    _filled(value, with: tape.pushForward(_leaves(of: vector, walkPoint), to: outputs), walkValue)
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
