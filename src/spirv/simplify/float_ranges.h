#pragma once

#include "spirv/simplify/builder.h"

namespace whittle::spirv {

/// Simplifies by the bounds that clamps, extremes and magnitudes put on a float. Returns the value
/// that replaces `inst`, or none.
///
///   clamp(x, 0, 1) > 2   =>   false          max(clamp(x, 0, 1), 0)   =>   clamp(x, 0, 1)
Id simplify_by_float_range(Builder& builder, const Inst& inst);

}  // namespace whittle::spirv
