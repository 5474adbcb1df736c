#include "spirv/simplify/evaluate.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "spirv/simplify/elementary.h"

namespace whittle::spirv {
namespace {

using Bits = std::optional<uint64_t>;

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

double smallest_normal(uint32_t width) {
  if (width == 16) return 0x1p-14;
  return width == 32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
}

uint64_t reverse_bits(uint64_t bits, uint32_t width) {
  uint64_t reversed = 0;
  for (uint32_t i = 0; i < width; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

Bits evaluate_signed_division(Op op, int64_t a, int64_t b, uint32_t width) {
  if (b == 0 || (b == -1 && a == sign_extend(1ULL << (width - 1), width))) return std::nullopt;
  if (op == Op::SDiv) return a / b;
  const int64_t remainder = a % b;
  const bool needs_divisors_sign = op == Op::SMod && remainder != 0 && (remainder < 0) != (b < 0);
  return needs_divisors_sign ? remainder + b : remainder;
}

Bits evaluate_integer(Op op, uint32_t width, const LaneOperands& operands) {
  const auto [a, b, c] = operands;
  const int64_t sa = sign_extend(a, width);
  const int64_t sb = sign_extend(b, width);
  const int64_t sc = sign_extend(c, width);
  switch (op) {
    case Op::IAdd: return a + b;
    case Op::ISub: return a - b;
    case Op::IMul: return a * b;
    case Op::SNegate: return 0 - a;
    case Op::UDiv: return b == 0 ? Bits() : a / b;
    case Op::UMod: return b == 0 ? Bits() : a % b;
    case Op::SDiv:
    case Op::SRem:
    case Op::SMod: return evaluate_signed_division(op, sa, sb, width);
    case Op::Not: return ~a;
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return a & b;
    case Op::BitwiseOr:
    case Op::LogicalOr: return a | b;
    case Op::BitwiseXor: return a ^ b;
    case Op::LogicalNot: return a == 0;
    case Op::BitReverse: return reverse_bits(a, width);
    case Op::BitCount: return std::popcount(a);
    case Op::ShiftLeftLogical: return b >= width ? Bits() : a << b;
    case Op::ShiftRightLogical: return b >= width ? Bits() : a >> b;
    case Op::ShiftRightArithmetic: return b >= width ? Bits() : sa >> b;
    case Op::IEqual:
    case Op::LogicalEqual: return a == b;
    case Op::INotEqual:
    case Op::LogicalNotEqual: return a != b;
    case Op::UGreaterThan: return a > b;
    case Op::UGreaterThanEqual: return a >= b;
    case Op::ULessThan: return a < b;
    case Op::ULessThanEqual: return a <= b;
    case Op::SGreaterThan: return sa > sb;
    case Op::SGreaterThanEqual: return sa >= sb;
    case Op::SLessThan: return sa < sb;
    case Op::SLessThanEqual: return sa <= sb;
    case Op::UConvert: return a;
    case Op::SConvert: return sa;
    case Op::GlslSAbs: return sa < 0 ? 0 - a : a;
    case Op::GlslSSign: return (sa > 0) - (sa < 0);
    case Op::GlslUMin: return std::min(a, b);
    case Op::GlslUMax: return std::max(a, b);
    case Op::GlslSMin: return std::min(sa, sb);
    case Op::GlslSMax: return std::max(sa, sb);
    case Op::GlslUClamp: return b > c ? Bits() : std::clamp(a, b, c);
    case Op::GlslSClamp: return sb > sc ? Bits() : std::clamp(sa, sb, sc);
    case Op::GlslFindILsb: return a == 0 ? -1 : std::countr_zero(a);
    case Op::GlslFindUMsb: return 63 - std::countl_zero(a);
    case Op::GlslFindSMsb: return 63 - std::countl_zero(static_cast<uint64_t>(sa < 0 ? ~sa : sa));
    default: return std::nullopt;
  }
}

Bits compare_floats(Op op, double a, double b) {
  const bool is_unordered = std::isunordered(a, b);
  switch (op) {
    case Op::IsNan: return std::isnan(a);
    case Op::IsInf: return std::isinf(a);
    case Op::FOrdEqual: return a == b;
    case Op::FOrdNotEqual: return !is_unordered && a != b;
    case Op::FOrdLessThan: return a < b;
    case Op::FOrdLessThanEqual: return a <= b;
    case Op::FOrdGreaterThan: return a > b;
    case Op::FOrdGreaterThanEqual: return a >= b;
    case Op::FUnordEqual: return is_unordered || a == b;
    case Op::FUnordNotEqual: return a != b;
    case Op::FUnordLessThan: return is_unordered || a < b;
    case Op::FUnordLessThanEqual: return is_unordered || a <= b;
    case Op::FUnordGreaterThan: return is_unordered || a > b;
    case Op::FUnordGreaterThanEqual: return is_unordered || a >= b;
    default: return std::nullopt;
  }
}

// GLSL.std.450 takes -0 to be less than +0, which std::min and std::max do not.
double least(double a, double b) { return a == b && std::signbit(b) ? b : std::min(a, b); }
double greatest(double a, double b) { return a == b && std::signbit(a) ? b : std::max(a, b); }

double smooth_step(double low, double high, double x) {
  if (low >= high) return kUndefined;
  const double t = std::clamp((x - low) / (high - low), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

double evaluate_transcendental(Op op, double a, double b) {
  switch (op) {
    case Op::GlslSin: return elementary::sin(a);
    case Op::GlslCos: return elementary::cos(a);
    case Op::GlslTan: return elementary::tan(a);
    case Op::GlslAsin: return elementary::asin(a);
    case Op::GlslAcos: return elementary::acos(a);
    case Op::GlslAtan: return elementary::atan(a);
    case Op::GlslAtan2: return elementary::atan2(a, b);
    case Op::GlslSinh: return elementary::sinh(a);
    case Op::GlslCosh: return elementary::cosh(a);
    case Op::GlslTanh: return elementary::tanh(a);
    case Op::GlslAsinh: return elementary::asinh(a);
    case Op::GlslAcosh: return elementary::acosh(a);
    case Op::GlslAtanh: return elementary::atanh(a);
    case Op::GlslPow: return elementary::pow(a, b);
    case Op::GlslExp: return elementary::exp(a);
    case Op::GlslLog: return elementary::log(a);
    case Op::GlslExp2: return elementary::exp2(a);
    case Op::GlslLog2: return elementary::log2(a);
    default: return kUndefined;
  }
}

/// In double precision, which rounds to a narrower width as the exact result would.
double evaluate_real(Op op, uint32_t width, double a, double b, double c) {
  const auto rounded = [&](double value) {
    return decode_float(encode_float(value, width), width);
  };
  switch (op) {
    case Op::FAdd: return a + b;
    case Op::FSub: return a - b;
    case Op::FMul: return a * b;
    case Op::FDiv: return b == 0 ? kUndefined : a / b;
    case Op::FNegate: return -a;
    case Op::FConvert: return a;
    // Devices compute remainders from a rounded quotient, so they differ near its whole values.
    case Op::FRem:
    case Op::FMod: {
      if (b == 0) return kUndefined;
      double remainder = std::fmod(a, b);
      if (op == Op::FMod && remainder != 0 && (remainder < 0) != (b < 0)) remainder += b;
      const double quotient =
          op == Op::FMod ? std::floor(rounded(a / b)) : std::trunc(rounded(a / b));
      return rounded(a - rounded(b * quotient)) == remainder ? a - b * quotient : kUndefined;
    }
    case Op::QuantizeToF16:
      return decode_float(encode_float(a, 16), 16) == a &&
                     (a == 0 || std::abs(a) >= smallest_normal(16))
                 ? a
                 : kUndefined;
    case Op::GlslRound: return std::abs(a - std::trunc(a)) == 0.5 ? kUndefined : std::round(a);
    case Op::GlslRoundEven: return std::nearbyint(a);
    case Op::GlslTrunc: return std::trunc(a);
    case Op::GlslFloor: return std::floor(a);
    case Op::GlslCeil: return std::ceil(a);
    case Op::GlslFract: return rounded(a - std::floor(a)) < 1 ? a - std::floor(a) : kUndefined;
    case Op::GlslFAbs: return std::abs(a);
    // Devices disagree about the sign of sign(-0).
    case Op::GlslFSign: return a != 0 ? std::copysign(1.0, a) : std::signbit(a) ? kUndefined : 0;
    case Op::GlslRadians: return a * (std::numbers::pi / 180);
    case Op::GlslDegrees: return a * (180 / std::numbers::pi);
    case Op::GlslSqrt: return elementary::sqrt(a);
    case Op::GlslInverseSqrt: return 1 / elementary::sqrt(a);
    case Op::GlslFMin:
    case Op::GlslNMin: return least(a, b);
    case Op::GlslFMax:
    case Op::GlslNMax: return greatest(a, b);
    case Op::GlslFClamp:
    case Op::GlslNClamp: return b > c ? kUndefined : least(greatest(a, b), c);
    case Op::GlslFMix: return rounded(a * rounded(1 - c)) + rounded(b * c);
    case Op::GlslStep: return b < a ? 0 : 1;
    case Op::GlslSmoothStep: return smooth_step(a, b, c);
    // A device may fuse or not, so only a product that needs no rounding has one answer.
    case Op::GlslFma:
      return elementary::is_product_exact(a, b) && rounded(a * b) == a * b ? a * b + c : kUndefined;
    default: return width <= 32 ? evaluate_transcendental(op, a, b) : kUndefined;
  }
}

Bits float_to_integer(Op op, double value, uint32_t width) {
  const double whole = std::trunc(value);
  const double limit = std::ldexp(1.0, static_cast<int>(width) - (op == Op::ConvertFToS ? 1 : 0));
  if (whole >= limit || whole < (op == Op::ConvertFToS ? -limit : 0)) return std::nullopt;
  return whole < 0 ? static_cast<int64_t>(whole) : static_cast<uint64_t>(whole);
}

Bits integer_to_float(Op op, uint64_t bits, Shape from, Shape to, const FloatControls& floats) {
  const bool is_negative = op == Op::ConvertSToF && sign_extend(bits, from.width) < 0;
  const uint64_t magnitude = is_negative ? (0 - bits) & low_bits(from.width) : bits;
  // Going through a double must not round twice.
  const double value = to.width == 32 && magnitude >> std::numeric_limits<double>::digits != 0
                           ? static_cast<float>(magnitude)
                           : static_cast<double>(magnitude);
  return write_plain_float(is_negative ? -value : value, to.width, floats);
}

}  // namespace

std::optional<double> read_plain_float(uint64_t bits, uint32_t width) {
  const double value = decode_float(bits, width);
  if (!std::isfinite(value) || (value != 0 && std::abs(value) < smallest_normal(width))) {
    return std::nullopt;
  }
  return value;
}

Bits write_plain_float(double value, uint32_t width, const FloatControls& floats) {
  if (!floats.rounds_to_nearest(width)) return std::nullopt;
  const uint64_t bits = encode_float(value, width);
  return read_plain_float(bits, width) ? Bits(bits) : std::nullopt;
}

Bits evaluate_lane(Op op, Shape from, Shape to, const LaneOperands& operands,
                   const FloatControls& floats) {
  if (from.scalar != Scalar::Float) {
    if (to.scalar == Scalar::Float) return integer_to_float(op, operands[0], from, to, floats);
    const Bits result = evaluate_integer(op, from.width, operands);
    return result ? Bits(*result & low_bits(to.width)) : std::nullopt;
  }

  if (op == Op::GlslNMin || op == Op::GlslNMax) {
    // These give the other operand for a NaN.
    for (size_t i = 0; i < 2; ++i) {
      const uint64_t other = operands[1 - i];
      if (std::isnan(decode_float(operands[i], from.width)) &&
          read_plain_float(other, from.width)) {
        return other;
      }
    }
  }
  std::array<double, 3> reals{};
  for (size_t i = 0; i < reals.size(); ++i) {
    reals[i] = decode_float(operands[i], from.width);
    const bool is_comparable = to.scalar == Scalar::Bool && !std::isfinite(reals[i]);
    if (!is_comparable && !read_plain_float(operands[i], from.width)) return std::nullopt;
  }
  const auto [a, b, c] = reals;
  if (to.scalar == Scalar::Bool) return compare_floats(op, a, b);
  if (to.scalar == Scalar::Int) {
    const Bits result = float_to_integer(op, a, to.width);
    return result ? Bits(*result & low_bits(to.width)) : std::nullopt;
  }
  return write_plain_float(evaluate_real(op, from.width, a, b, c), to.width, floats);
}

}  // namespace whittle::spirv
