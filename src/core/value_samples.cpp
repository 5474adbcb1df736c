#include "core/value_samples.h"

#include <bit>

#include "core/arithmetic.h"

namespace whittle::core {
namespace {

/// Appends every value that has no bit outside `bits`.
bool add_subsets(uint64_t bits, uint32_t limit, std::vector<uint64_t>& values) {
  if (std::popcount(bits) >= static_cast<int>(std::bit_width(limit))) return false;
  uint64_t subset = 0;
  do {
    values.push_back(subset);
    subset = (subset - bits) & bits;
  } while (subset != 0);
  return true;
}

/// Appends `first` to `last`, each with the bits of `flip` inverted. Flipping the sign bit turns
/// the signed order into the unsigned one.
bool add_range(uint64_t first, uint64_t last, uint64_t flip, uint32_t limit,
               std::vector<uint64_t>& values) {
  if (last - first >= limit) return false;
  for (uint64_t step = 0; step <= last - first; ++step) values.push_back((first + step) ^ flip);
  return true;
}

bool sample_dividend(Opcode opcode, const Arithmetic<uint64_t>& bits, uint64_t divisor,
                     uint32_t limit, std::vector<uint64_t>& values) {
  if (divisor == 0) return add_range(0, 0, 0, limit, values);
  if (opcode == Opcode::kURem) return add_range(0, divisor - 1, 0, limit, values);
  if (opcode == Opcode::kSRem) {
    if (divisor >= bits.sign()) return false;
    return add_range(bits.sign() - (divisor - 1), bits.sign() + (divisor - 1), bits.sign(), limit,
                     values);
  }
  const uint64_t largest_quotient = bits.mask() / divisor;
  if (largest_quotient >= limit) return false;
  for (uint64_t quotient = 0; quotient <= largest_quotient; ++quotient) {
    values.push_back(quotient * divisor);
  }
  return true;
}

}  // namespace

bool sample_operand(Operation operation, uint32_t position, uint64_t other, uint32_t limit,
                    std::vector<uint64_t>& values) {
  const Arithmetic<uint64_t> bits(operation.width);
  const uint64_t mask = bits.mask();
  const uint64_t sign = bits.sign();
  const bool is_shifted = position == 0 && other < operation.width;
  switch (operation.opcode) {
    case Opcode::kAnd: return add_subsets(other, limit, values);
    case Opcode::kOr: return add_subsets(mask & ~other, limit, values);
    case Opcode::kMul:
      return add_subsets(other == 0 ? 0 : mask >> std::countr_zero(other), limit, values);
    case Opcode::kShl: return is_shifted && add_subsets(mask >> other, limit, values);
    case Opcode::kLShr:
    case Opcode::kAShr: return is_shifted && add_subsets(mask & (mask << other), limit, values);
    case Opcode::kUDiv:
    case Opcode::kURem:
    case Opcode::kSRem:
      return position == 0 && sample_dividend(operation.opcode, bits, other, limit, values);
    case Opcode::kUMin: return add_range(0, other, 0, limit, values);
    case Opcode::kUMax: return add_range(other, mask, 0, limit, values);
    default:
      if (!is_predicate(operation.opcode)) return false;
      // Each predicate that can go either way does so among the extremes and `other`.
      values.insert(values.end(), {0, mask, sign, sign - 1, other});
      return true;
  }
}

bool solve_comparison(Operation operation, uint32_t position, uint64_t other, bool result,
                      uint32_t limit, std::vector<uint64_t>& values) {
  const Opcode opcode = operation.opcode;
  const Arithmetic<uint64_t> bits(operation.width);
  const uint64_t flip = opcode == Opcode::kSLess || opcode == Opcode::kSLessEqual ? bits.sign() : 0;
  const bool is_strict = (opcode == Opcode::kULess || opcode == Opcode::kSLess) == result;
  const bool is_below = (position == 0) == result;
  const uint64_t bound = other ^ flip;
  const uint64_t gap = is_strict ? 1 : 0;
  if (is_strict && bound == (is_below ? 0 : bits.mask())) return true;
  return is_below ? add_range(0, bound - gap, flip, limit, values)
                  : add_range(bound + gap, bits.mask(), flip, limit, values);
}

}  // namespace whittle::core
