#pragma once

#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// Simplifies an integer instruction that has a constant operand, by what is known of the bits and
/// the range of its other operand. Returns the value that replaces it, or none.
///
///   (x << 4) & 15   =>   0            (x >> 24) & 255     =>   x >> 24
///   (x + 64) & 63   =>   x & 63       gl_LocalInvocationIndex < 64   =>   true, in a group of 64
Id simplify_bits(Builder& builder, Inst& inst);

}  // namespace whittle::spirv
