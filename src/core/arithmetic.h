#pragma once

#include <algorithm>
#include <cstdint>

#include "core/operation.h"
#include "support/compiler.h"

namespace whittle::core {

enum class Outcome : uint8_t {
  kValue,
  /// A division by zero, or of the least value by -1.
  kTraps,
  /// An oversized shift.
  kAnything,
};

template <typename Bits>
struct Computed {
  Outcome outcome;
  Bits value{};
};

/// Arithmetic at one width, on values whose higher bits are zero. `Bits` is uint64_t or an
/// unbounded integer; no step relies on wrapping or goes below zero, so both share this code.
template <typename Bits>
class Arithmetic {
 public:
  explicit Arithmetic(uint32_t width)
      : width_(width), sign_(Bits(1) << (width - 1)), mask_(sign_ | (sign_ - 1)) {}

  const Bits& sign() const { return sign_; }
  const Bits& mask() const { return mask_; }

  /// A cast ignores `b`.
  Computed<Bits> compute(Operation operation, const Bits& a, const Bits& b) const {
    switch (operation.opcode) {
      case Opcode::kSDiv:
      case Opcode::kSRem:
        if (a == sign_ && b == mask_) return {Outcome::kTraps};
        [[fallthrough]];
      case Opcode::kUDiv:
      case Opcode::kURem:
        if (b == 0) return {Outcome::kTraps};
        break;
      case Opcode::kShl:
      case Opcode::kLShr:
      case Opcode::kAShr:
        if (b >= width_) return {Outcome::kAnything};
        break;
      case Opcode::kZeroExtend:
      case Opcode::kSignExtend: return {Outcome::kValue, cast(operation, a)};
      default: break;
    }
    if (is_predicate(operation.opcode)) return {Outcome::kValue, test(operation.opcode, a, b)};
    return {Outcome::kValue, combine(operation.opcode, a, b) & mask_};
  }

 private:
  bool is_negative(const Bits& a) const { return a >= sign_; }
  Bits negate(const Bits& a) const { return ((a ^ mask_) + 1) & mask_; }
  Bits negate_if(bool condition, const Bits& a) const { return condition ? negate(a) : a; }
  Bits magnitude(const Bits& a) const { return negate_if(is_negative(a), a); }
  bool signed_less(const Bits& a, const Bits& b) const { return (a ^ sign_) < (b ^ sign_); }

  Bits cast(Operation operation, const Bits& a) const {
    const Arithmetic result(operation.detail);
    const bool fills = operation.opcode == Opcode::kSignExtend && is_negative(a);
    return (fills ? a | (result.mask_ ^ (result.mask_ & mask_)) : a) & result.mask_;
  }

  Bits combine(Opcode opcode, const Bits& a, const Bits& b) const {
    switch (opcode) {
      case Opcode::kAdd: return a + b;
      case Opcode::kSub: return a + negate(b);
      case Opcode::kMul: return a * b;
      case Opcode::kUDiv: return a / b;
      case Opcode::kURem: return a % b;
      case Opcode::kSDiv: return negate_if(is_negative(a ^ b), magnitude(a) / magnitude(b));
      case Opcode::kSRem: return negate_if(is_negative(a), magnitude(a) % magnitude(b));
      case Opcode::kAnd: return a & b;
      case Opcode::kOr: return a | b;
      case Opcode::kXor: return a ^ b;
      case Opcode::kShl: return a << static_cast<uint32_t>(b);
      case Opcode::kLShr: return a >> static_cast<uint32_t>(b);
      case Opcode::kAShr: {
        const Bits flip = is_negative(a) ? mask_ : 0;
        return ((a ^ flip) >> static_cast<uint32_t>(b)) ^ flip;
      }
      case Opcode::kUMin: return std::min(a, b);
      case Opcode::kUMax: return std::max(a, b);
      case Opcode::kSMin: return signed_less(a, b) ? a : b;
      case Opcode::kSMax: return signed_less(a, b) ? b : a;
      default: WHITTLE_UNREACHABLE();
    }
  }

  bool test(Opcode opcode, const Bits& a, const Bits& b) const {
    switch (opcode) {
      case Opcode::kEqual: return a == b;
      case Opcode::kNotEqual: return a != b;
      case Opcode::kULess:
      case Opcode::kUSubOverflows: return a < b;
      case Opcode::kULessEqual: return a <= b;
      case Opcode::kSLess: return signed_less(a, b);
      case Opcode::kSLessEqual: return !signed_less(b, a);
      case Opcode::kUAddOverflows: return a > mask_ - b;
      case Opcode::kSAddOverflows: return !is_negative(a ^ b) && is_negative(a ^ ((a + b) & mask_));
      case Opcode::kSSubOverflows:
        return is_negative(a ^ b) && is_negative(a ^ ((a + negate(b)) & mask_));
      case Opcode::kUMulOverflows: return b != 0 && a > mask_ / b;
      case Opcode::kSMulOverflows: {
        const Bits largest = is_negative(a ^ b) ? sign_ : sign_ - 1;
        return b != 0 && magnitude(a) > largest / magnitude(b);
      }
      default: WHITTLE_UNREACHABLE();
    }
  }

  uint32_t width_;
  Bits sign_;
  Bits mask_;
};

}  // namespace whittle::core
