// The second derivatives of each primitive in Rules.swift that nesting.cpp does not list as linear:
// by x twice, by x and y, and by y twice.

import Glibc

@inlinable @inline(__always) @_silgen_name("whittle_curvature_multiply")
public func _multiplyCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (0, 1, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_fma")
public func _fmaCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (0, 1, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_divide")
public func _divideCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (0, -1 / (y * y), 2 * r / (y * y))
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_sqrt")
public func _sqrtCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-0.25 / (r * x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_cbrt")
public func _cbrtCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-2 / (9 * r * r * x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_hypot")
public func _hypotCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  guard r != 0 else { return (0, 0, 0) }
  let (a, b) = (x / r, y / r)
  return (b * b / r, -a * b / r, a * a / r)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_pow")
public func _powCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  let byX = y == 0 || y == 1 ? 0 : y * (y - 1) * pow(x, y - 2)
  let byBoth = _scale(pow(x, y - 1), 1 + y * log(x))
  return (byX, byBoth, r == 0 ? 0 : r * log(x) * log(x))
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_exp")
public func _expCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_exp2")
public func _exp2Curvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (r * M_LN2 * M_LN2, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_expm1")
public func _expm1Curvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (exp(x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_log")
public func _logCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-1 / (x * x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_log2")
public func _log2Curvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-M_LOG2E / (x * x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_log10")
public func _log10Curvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-M_LOG10E / (x * x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_log1p")
public func _log1pCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-1 / ((1 + x) * (1 + x)), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_sin")
public func _sinCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_cos")
public func _cosCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_tan")
public func _tanCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (2 * r * (1 + r * r), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_asin")
public func _asinCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (x / pow((1 - x) * (1 + x), 1.5), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_acos")
public func _acosCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-x / pow((1 - x) * (1 + x), 1.5), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_atan")
public func _atanCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  let slope = 1 / (1 + x * x)
  return (-2 * x * slope * slope, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_atan2")
public func _atan2Curvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  let length = hypot(x, y)
  let (a, b) = (x / length / length, y / length / length)
  return (-2 * a * b, (a - b) * (a + b), 2 * a * b)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_sinh")
public func _sinhCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_cosh")
public func _coshCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_tanh")
public func _tanhCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-2 * r * (1 - r * r), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_asinh")
public func _asinhCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-x / pow(hypot(x, 1), 3), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_acosh")
public func _acoshCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-x / pow((x - 1) * (x + 1), 1.5), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_atanh")
public func _atanhCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  let slope = 1 / ((1 - x) * (1 + x))
  return (2 * x * slope * slope, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_erf")
public func _erfCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-2 * x * M_2_SQRTPI * exp(-x * x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_curvature_erfc")
public func _erfcCurvature(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (2 * x * M_2_SQRTPI * exp(-x * x), 0, 0)
}
