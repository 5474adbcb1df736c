#pragma once

#include <cstdint>
#include <optional>

#include "core/operation.h"

namespace whittle::core {

/// What is known of an integer of up to 64 bits: some of its bits, and a range for each of its two
/// readings. It covers every value that the integer can take, and maybe more.
///
///   x & 12        bits 0000??00, from 0 to 12
///   (x & 12) + 1  bits 0000??01, from 1 to 13
struct KnownBits {
  uint32_t width;
  uint64_t zeros;
  uint64_t ones;
  uint64_t low;
  uint64_t high;
  int64_t signed_low;
  int64_t signed_high;

  static constexpr uint64_t mask(uint32_t width) { return ~uint64_t{0} >> (64 - width); }
  static constexpr int64_t as_signed(uint64_t bits, uint32_t width) {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
  }

  static constexpr KnownBits anything(uint32_t width) {
    const auto largest = static_cast<int64_t>(mask(width) >> 1);
    return {width, 0, 0, 0, mask(width), -largest - 1, largest};
  }
  static constexpr KnownBits constant(uint32_t width, uint64_t bits) {
    const int64_t value = as_signed(bits, width);
    return {width, ~bits & mask(width), bits, bits, bits, value, value};
  }
  static KnownBits between(uint32_t width, uint64_t low, uint64_t high);

  std::optional<uint64_t> only_value() const {
    return low == high ? std::optional(low) : std::nullopt;
  }
  bool is_anything() const {
    return (zeros | ones | low) == 0 && high == mask(width) &&
           static_cast<uint64_t>(signed_high) - static_cast<uint64_t>(signed_low) == high;
  }
  /// The bits that may be set.
  uint64_t possible_ones() const { return ~zeros & mask(width); }
};

/// Covers the values of both.
KnownBits join(const KnownBits& a, const KnownBits& b);

/// Covers each result of the operation on such operands. A cast ignores `b`. Nothing is known of a
/// division or shift that may be undefined.
KnownBits compute(Operation operation, const KnownBits& a, const KnownBits& b);

}  // namespace whittle::core
