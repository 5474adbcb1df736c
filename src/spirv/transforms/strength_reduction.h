#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Multiplies by a power of two with a shift.
///
///   IMul x, 8   =>   ShiftLeftLogical x, 3
void reduce_strength(Module& module);

}  // namespace whittle::spirv
