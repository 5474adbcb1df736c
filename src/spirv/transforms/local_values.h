#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Computes equal values once within each block.
void merge_values_within_blocks(const Context& context);

/// Multiplies by a power of two with a shift.
///
///   IMul x, 8   =>   ShiftLeftLogical x, 3
void reduce_strength(Module& module);

}  // namespace whittle::spirv
