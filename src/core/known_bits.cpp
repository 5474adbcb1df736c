#include "core/known_bits.h"

#include <algorithm>
#include <bit>

namespace whittle::core {
namespace {

/// The lowest `count` bits, for any count.
uint64_t lowest_bits(uint64_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// Lets the bits and the two ranges inform each other.
KnownBits tightened(KnownBits x) {
  const uint64_t all = KnownBits::mask(x.width);
  const uint64_t sign = all - (all >> 1);
  x.zeros &= all;
  x.ones &= all;
  // A range that lies on one side of the sign bit reads the same in both orders.
  if ((x.signed_low < 0) == (x.signed_high < 0)) {
    x.low = std::max(x.low, static_cast<uint64_t>(x.signed_low) & all);
    x.high = std::min(x.high, static_cast<uint64_t>(x.signed_high) & all);
  }
  x.low = std::max(x.low, x.ones);
  x.high = std::min(x.high, x.possible_ones());
  if (((x.low ^ x.high) & sign) == 0) {
    x.signed_low = std::max(x.signed_low, KnownBits::as_signed(x.low, x.width));
    x.signed_high = std::min(x.signed_high, KnownBits::as_signed(x.high, x.width));
  }
  const uint64_t shared = all & ~lowest_bits(std::bit_width(x.low ^ x.high));
  x.zeros |= ~x.low & shared;
  x.ones |= x.low & shared;
  return x;
}

KnownBits with_bits(uint32_t width, uint64_t zeros, uint64_t ones) {
  KnownBits x = KnownBits::anything(width);
  x.zeros = zeros;
  x.ones = ones;
  return x;
}

KnownBits complement(const KnownBits& x) {
  const uint64_t all = KnownBits::mask(x.width);
  return {x.width, x.ones, x.zeros, all - x.high, all - x.low, ~x.signed_high, ~x.signed_low};
}

/// a + b + carry.
KnownBits sum_of(const KnownBits& a, const KnownBits& b, uint32_t carry) {
  // The carry into a bit is known if it is the same in the least sum and in the greatest.
  const uint64_t least = a.ones + b.ones + carry;
  const uint64_t greatest = a.possible_ones() + b.possible_ones() + carry;
  const uint64_t always_carried = least ^ a.ones ^ b.ones;
  const uint64_t ever_carried = greatest ^ a.possible_ones() ^ b.possible_ones();
  const uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & (always_carried | ~ever_carried);
  KnownBits x = with_bits(a.width, ~least & known, least & known);

  const uint64_t all = x.high;
  const auto wraps = [&](uint64_t p, uint64_t q) {
    return carry != 0 ? p >= all - q : p > all - q;
  };
  if (wraps(a.low, b.low) == wraps(a.high, b.high)) {
    x.low = (a.low + b.low + carry) & all;
    x.high = (a.high + b.high + carry) & all;
  }
  if (a.width < 64 && a.signed_low + b.signed_low + carry >= x.signed_low &&
      a.signed_high + b.signed_high + carry <= x.signed_high) {
    x.signed_low = a.signed_low + b.signed_low + carry;
    x.signed_high = a.signed_high + b.signed_high + carry;
  }
  return x;
}

KnownBits product_of(const KnownBits& a, const KnownBits& b) {
  KnownBits x =
      with_bits(a.width, lowest_bits(std::countr_one(a.zeros) + std::countr_one(b.zeros)), 0);
  if (b.high == 0 || a.high <= x.high / b.high) {
    x.low = a.low * b.low;
    x.high = a.high * b.high;
  }
  return x;
}

KnownBits quotient_of(const KnownBits& a, const KnownBits& b) {
  KnownBits x = KnownBits::anything(a.width);
  if (b.low == 0) return x;
  x.low = a.low / b.high;
  x.high = a.high / b.low;
  return x;
}

KnownBits remainder_of(const KnownBits& a, const KnownBits& b) {
  if (b.low == 0) return KnownBits::anything(a.width);
  if (a.high < b.low) return a;
  // Taking away multiples of the divisor leaves the bits below its lowest one.
  const uint64_t kept = lowest_bits(std::countr_one(b.zeros));
  KnownBits x = with_bits(a.width, a.zeros & kept, a.ones & kept);
  x.high = std::min(a.high, b.high - 1);
  return x;
}

KnownBits shifted(Opcode opcode, const KnownBits& a, const KnownBits& b) {
  KnownBits x = KnownBits::anything(a.width);
  if (b.high >= a.width) return x;
  const bool is_exact = b.low == b.high;
  if (opcode == Opcode::kShl) {
    x.zeros = is_exact ? a.zeros << b.low | lowest_bits(b.low)
                       : lowest_bits(std::countr_one(a.zeros) + b.low);
    x.ones = is_exact ? a.ones << b.low : 0;
    if (a.high <= x.high >> b.high) {
      x.low = a.low << b.low;
      x.high = a.high << b.high;
    }
    return x;
  }
  if (opcode == Opcode::kLShr) {
    x.low = a.low >> b.high;
    x.high = a.high >> b.low;
  } else {
    x.signed_low = std::min(a.signed_low >> b.low, a.signed_low >> b.high);
    x.signed_high = std::max(a.signed_high >> b.low, a.signed_high >> b.high);
  }
  // The range tells what comes in from the left.
  if (is_exact) {
    x.zeros = a.zeros >> b.low;
    x.ones = a.ones >> b.low;
  }
  return x;
}

KnownBits extreme_of(Opcode opcode, const KnownBits& a, const KnownBits& b) {
  KnownBits x = join(a, b);
  if (opcode == Opcode::kUMin) x.high = std::min(a.high, b.high);
  if (opcode == Opcode::kUMax) x.low = std::max(a.low, b.low);
  if (opcode == Opcode::kSMin) x.signed_high = std::min(a.signed_high, b.signed_high);
  if (opcode == Opcode::kSMax) x.signed_low = std::max(a.signed_low, b.signed_low);
  return x;
}

KnownBits resized(const KnownBits& a, uint32_t width, bool is_signed) {
  KnownBits x = with_bits(width, a.zeros, a.ones);
  if (a.high <= x.high && (!is_signed || width <= a.width)) {
    x.low = a.low;
    x.high = a.high;
  }
  if (a.signed_low >= x.signed_low && a.signed_high <= x.signed_high &&
      (is_signed || width <= a.width)) {
    x.signed_low = a.signed_low;
    x.signed_high = a.signed_high;
  }
  return x;
}

KnownBits verdict(bool always_holds, bool never_holds) {
  return always_holds || never_holds ? KnownBits::constant(1, always_holds)
                                     : KnownBits::anything(1);
}

KnownBits equality_of(const KnownBits& a, const KnownBits& b) {
  const bool differ = ((a.ones & b.zeros) | (a.zeros & b.ones)) != 0 || a.high < b.low ||
                      b.high < a.low || a.signed_high < b.signed_low ||
                      b.signed_high < a.signed_low;
  return verdict(a.low == b.high && a.high == b.low, differ);
}

KnownBits loosely_computed(Operation operation, const KnownBits& a, const KnownBits& b) {
  const uint32_t width = a.width;
  switch (operation.opcode) {
    case Opcode::kAdd: return sum_of(a, b, 0);
    case Opcode::kSub: return sum_of(a, complement(b), 1);
    case Opcode::kMul: return product_of(a, b);
    case Opcode::kUDiv: return quotient_of(a, b);
    case Opcode::kURem: return remainder_of(a, b);
    case Opcode::kSDiv:
    case Opcode::kSRem:
      if (a.signed_low < 0 || b.signed_low < 0) return KnownBits::anything(width);
      return operation.opcode == Opcode::kSDiv ? quotient_of(a, b) : remainder_of(a, b);
    case Opcode::kAnd: {
      KnownBits x = with_bits(width, a.zeros | b.zeros, a.ones & b.ones);
      x.high = std::min(a.high, b.high);
      return x;
    }
    case Opcode::kOr: return with_bits(width, a.zeros & b.zeros, a.ones | b.ones);
    case Opcode::kXor:
      return with_bits(width, (a.zeros & b.zeros) | (a.ones & b.ones),
                       (a.zeros & b.ones) | (a.ones & b.zeros));
    case Opcode::kShl:
    case Opcode::kLShr:
    case Opcode::kAShr: return shifted(operation.opcode, a, b);
    case Opcode::kUMin:
    case Opcode::kUMax:
    case Opcode::kSMin:
    case Opcode::kSMax: return extreme_of(operation.opcode, a, b);
    case Opcode::kZeroExtend:
    case Opcode::kSignExtend:
      return resized(a, operation.detail, operation.opcode == Opcode::kSignExtend);
    case Opcode::kEqual: return equality_of(a, b);
    case Opcode::kNotEqual: return complement(equality_of(a, b));
    case Opcode::kULess: return verdict(a.high < b.low, a.low >= b.high);
    case Opcode::kULessEqual: return verdict(a.high <= b.low, a.low > b.high);
    case Opcode::kSLess:
      return verdict(a.signed_high < b.signed_low, a.signed_low >= b.signed_high);
    case Opcode::kSLessEqual:
      return verdict(a.signed_high <= b.signed_low, a.signed_low > b.signed_high);
    default: return KnownBits::anything(result_width(operation));
  }
}

}  // namespace

KnownBits KnownBits::between(uint32_t width, uint64_t low, uint64_t high) {
  KnownBits x = anything(width);
  x.low = low;
  x.high = high;
  return tightened(x);
}

KnownBits join(const KnownBits& a, const KnownBits& b) {
  return {a.width,
          a.zeros & b.zeros,
          a.ones & b.ones,
          std::min(a.low, b.low),
          std::max(a.high, b.high),
          std::min(a.signed_low, b.signed_low),
          std::max(a.signed_high, b.signed_high)};
}

KnownBits compute(Operation operation, const KnownBits& a, const KnownBits& b) {
  return tightened(loosely_computed(operation, a, b));
}

}  // namespace whittle::core
