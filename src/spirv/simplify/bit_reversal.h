#pragma once

#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// One OpBitReverse for the five steps that swap halves, bytes, nibbles, pairs and bits of a 32-bit
/// word, in any order. Shaders that sample a Hammersley set spell it so. Takes the last step's
/// OpBitwiseOr, and returns none if that is no such step.
Id find_bit_reversal(Builder& builder, const Inst& inst);

}  // namespace whittle::spirv
