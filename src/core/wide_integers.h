#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/arithmetic.h"

namespace whittle::core {

constexpr uint32_t kWordBits = 64;

/// Gives each integer of more than 64 bits a number, so that a value set holds words at any width.
/// Up to 64 bits, an integer is its own number.
///
/// This is an interface so that a program without such integers does not link Boost.Multiprecision,
/// whose headers bring a global constructor.
class WideIntegers {
 public:
  static std::unique_ptr<WideIntegers> create();
  virtual ~WideIntegers() = default;

  /// `words` starts with the least significant, and has no bit beyond `width`.
  virtual uint64_t number(uint32_t width, std::span<const uint64_t> words) = 0;
  virtual std::vector<uint64_t> words(uint32_t width, uint64_t number) const = 0;
  virtual Computed<uint64_t> compute(Operation operation, uint64_t a, uint64_t b) = 0;
};

}  // namespace whittle::core
