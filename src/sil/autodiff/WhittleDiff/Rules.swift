// The partial derivatives of each primitive `r = f(x, y, z)`. An operand that a primitive lacks is
// NaN. Floats are widened first. primitives.cpp says which calls and builtins follow which rule.

import Glibc

public typealias _Partials = (Double, Double, Double)

@inlinable @inline(__always) @_silgen_name("whittle_rule_add")
public func _addRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1, 1, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_subtract")
public func _subtractRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1, -1, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_multiply")
public func _multiplyRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (y, x, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_divide")
public func _divideRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / y, -r / y, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_negate")
public func _negateRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-1, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_convert")
public func _convertRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_step")
public func _stepRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (0, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_fma")
public func _fmaRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (y, x, 1)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_remainder")
public func _remainderRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1, ((r - x) / y).rounded(), 0)
}

/// The same as a method, whose `self` comes last.
@inlinable @inline(__always) @_silgen_name("whittle_rule_remainder_of")
public func _remainderOfRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (((r - y) / x).rounded(), 1, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_abs")
public func _absRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (x < 0 ? -1 : 1, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_copysign")
public func _copysignRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (x.sign == y.sign ? 1 : -1, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_min")
public func _minRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  r == x ? (1, 0, 0) : r == y ? (0, 1, 0) : (0, 0, r == z ? 1 : 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_max")
public func _maxRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  r == z ? (0, 0, 1) : r == y ? (0, 1, 0) : (r == x ? 1 : 0, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_sqrt")
public func _sqrtRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (0.5 / r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_cbrt")
public func _cbrtRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / (3 * r * r), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_hypot")
public func _hypotRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  r == 0 ? (0, 0, 0) : (x / r, y / r, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_pow")
public func _powRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (y == 0 ? 0 : y * pow(x, y - 1), r == 0 ? 0 : r * log(x), 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_exp")
public func _expRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_exp2")
public func _exp2Rule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (r * M_LN2, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_expm1")
public func _expm1Rule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (exp(x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_log")
public func _logRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / x, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_log2")
public func _log2Rule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (M_LOG2E / x, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_log10")
public func _log10Rule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (M_LOG10E / x, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_log1p")
public func _log1pRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / (1 + x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_sin")
public func _sinRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (cos(x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_cos")
public func _cosRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-sin(x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_tan")
public func _tanRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 + r * r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_asin")
public func _asinRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / sqrt((1 - x) * (1 + x)), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_acos")
public func _acosRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-1 / sqrt((1 - x) * (1 + x)), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_atan")
public func _atanRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / (1 + x * x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_atan2")
public func _atan2Rule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  // The squares could overflow or vanish.
  let length = hypot(x, y)
  return (y / length / length, -x / length / length, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_sinh")
public func _sinhRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (cosh(x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_cosh")
public func _coshRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (sinh(x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_tanh")
public func _tanhRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 - r * r, 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_asinh")
public func _asinhRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / hypot(x, 1), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_acosh")
public func _acoshRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / (sqrt(x - 1) * sqrt(x + 1)), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_atanh")
public func _atanhRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (1 / ((1 - x) * (1 + x)), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_erf")
public func _erfRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (M_2_SQRTPI * exp(-x * x), 0, 0)
}

@inlinable @inline(__always) @_silgen_name("whittle_rule_erfc")
public func _erfcRule(x: Double, y: Double, z: Double, r: Double) -> _Partials {
  (-M_2_SQRTPI * exp(-x * x), 0, 0)
}
