// SIMD types. swiftc inlines each of their operators as a long loop, so these use few.

struct Particle {
  var position: SIMD3<Double>
  var color: SIMD4<Float>
  var cell = SIMD2<Int>(1, 2)
}

func dot<V: SIMD>(_ a: V, _ b: V) -> V.Scalar where V.Scalar: FloatingPoint { (a * b).sum() }
func swapped<T: SIMDScalar>(_ v: SIMD2<T>) -> SIMD2<T> { SIMD2(v.y, v[0]) }

func checkLanes(_ x: Double, _ y: Double) -> Double {
  var v = SIMD3(x, 2, y)
  v.x *= y
  v[1] += x * x
  let listed: SIMD3 = [y, 1, x]
  return v.x * v.y + v[2] * listed.z + SIMD2(repeating: x).y + SIMD3([x, y, x]).y
}
func checkVectorArithmetic(_ x: Double, _ y: Double) -> Double {
  var v = SIMD2(x, y)
  v *= y
  v += SIMD2(y, 1)
  return (-v / SIMD2(3, x)).sum()
}
func checkHalves(_ x: Double, _ y: Double) -> Double {
  var wide = SIMD8(lowHalf: SIMD4(SIMD3(x, y, 1), x * y), highHalf: SIMD4(repeating: y))
  wide.oddHalf = wide.lowHalf
  return wide.evenHalf.y * wide[7] + wide.highHalf.x
}
func checkExtremes(_ x: Double, _ y: Double) -> Double {
  pointwiseMin(SIMD2(x, y), SIMD2(1, x * y)).max()
}
func checkMask(_ x: Double, _ y: Double) -> Double {
  let v = SIMD2(x, y)
  return v.replacing(with: SIMD2(y * y, 1), where: v .> SIMD2(0, 0)).x
}
func checkConversion(_ x: Double, _ y: Double) -> Double {
  SIMD3<Double>(SIMD3<Float>(SIMD3(x, x * y, 1))).y
}
func checkGenericVectors(_ x: Double, _ y: Double) -> Double {
  dot(swapped(SIMD2(x, y)), SIMD2(x * x, 3))
}

func expectVectors() {
  let particle = Particle(position: [1, 2, 3], color: [4, 5, 6, 7])
  let slopes = gradient(at: particle) { $0.position.z * Double($0.color.w) * Double($0.cell.y) }
  expect(slopes.position.z + slopes.position.x, 14)
  expect(Double(slopes.color.w) + Double(slopes.cell.x), 7)
  expect(derivative(at: 3.0) { SIMD3($0, 1, $0 * $0) }.z, 6)
  expect(pullback(at: 3.0) { SIMD3($0, 1, $0 * $0) }([1, 5, 2]), 13)
}
