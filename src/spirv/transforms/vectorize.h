#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Where a vector is built from scalars that are computed alike, computes them together, if that
/// takes fewer instructions.
///
///   construct (v.x * 2 + a), (v.y * 3 + b)   =>   v * (2, 3) + (construct a, b)
///
/// Each lane goes through the same operations on the same operands as before.
bool vectorize(Context& context, Function& function, const Census& census);

}  // namespace whittle::spirv
