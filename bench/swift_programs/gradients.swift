// Usage: gradients CASE COUNT. Prints the CPU seconds that COUNT gradients take, and their sum.

import Glibc

#if PEER
  import _Differentiation
#else
  import WhittleDiff
#endif

@differentiable(reverse)
func loopFree(_ x: Double, _ y: Double) -> Double {
  let valley = y - x * x
  let offset = 1 - x
  let rosenbrock = 100 * valley * valley + offset * offset
  return rosenbrock + x * x / y
}

/// Where a damped spring ends up.
@differentiable(reverse)
func loop(_ stiffness: Double, _ damping: Double) -> Double {
  var position = 1.0
  var velocity = 0.0
  for _ in 0..<1000 {
    let force = stiffness * position + damping * velocity
    velocity -= force * 0.01
    position += velocity * 0.01
  }
  return position
}

/// The model of examples/gradient_descent, with the marks that _Differentiation needs.
struct Network: Differentiable {
  var weights: [Double]
  var biases: [Double]
  var outputs: [Double]

  @differentiable(reverse, wrt: self)
  func callAsFunction(_ x: Double) -> Double {
    var sum = 0.0
    for unit in 0..<withoutDerivative(at: weights.count) {
      sum += outputs[unit] * tanh(weights[unit] * x + biases[unit])
    }
    return sum
  }
}

@differentiable(reverse, wrt: network)
func meanSquaredError(of network: Network, on inputs: [Double]) -> Double {
  var sum = 0.0
  for x in inputs {
    let error = network(x) - sin(x)
    sum += error * error
  }
  return sum / Double(inputs.count)
}

@inline(never) func runLoopFree(_ count: Int) -> Double {
  var total = 0.0
  for step in 0..<count {
    let x = Double(step) / 1e7
    let (dx, dy) = gradient(at: x, x + 1, of: loopFree)
    total += dx + dy
  }
  return total
}

@inline(never) func runLoop(_ count: Int) -> Double {
  var total = 0.0
  for step in 0..<count {
    let (dk, dc) = gradient(at: 1 + Double(step) / 1e4, 0.1, of: loop)
    total += dk + dc
  }
  return total
}

@inline(never) func runModel(_ count: Int) -> Double {
  let inputs = (0..<32).map { Double($0) / 31 * 6 - 3 }
  let units = (0..<8).map { Double($0) }
  var network = Network(
    weights: units.map { 0.4 + $0 / 10 },
    biases: units.map { $0 / 2 - 1.75 },
    outputs: units.map { cos($0) / 10 })
  var total = 0.0
  for _ in 0..<count {
    let slope = gradient(at: network) { meanSquaredError(of: $0, on: inputs) }
    total += slope.weights[0] + slope.biases[3] + slope.outputs[7]
    network.biases[0] += 1e-3
  }
  return total
}

let cases = ["loop-free": runLoopFree, "loop": runLoop, "model": runModel]
let start = clock()
let total = cases[CommandLine.arguments[1]]!(Int(CommandLine.arguments[2])!)
print(Double(clock() - start) / Double(CLOCKS_PER_SEC), total)
