#pragma once

#include "spirv/ir/constants.h"

namespace whittle::spirv {

/// The values that lead to a Case, for a selector of `width` bits. None is sign-extended.
inline SmallVector<uint64_t, 4> case_literals(const Inst& label, uint32_t width) {
  SmallVector<uint64_t, 4> literals;
  for (uint32_t i = 0; i < label.count; i += width > 32 ? 2 : 1) {
    const uint64_t high = width > 32 ? label.word(i + 1) : 0;
    literals.push_back((high << 32 | label.word(i)) & low_bits(width));
  }
  return literals;
}

}  // namespace whittle::spirv
