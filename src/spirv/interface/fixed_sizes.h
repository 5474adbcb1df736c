#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Throws an Error if the values that specialization constants were fixed at leave an array or the
/// workgroup empty, make a buffer's members overlap, or disagree with a composite's instructions.
void check_fixed_sizes(const Module& module);

}  // namespace whittle::spirv
