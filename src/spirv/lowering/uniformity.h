#pragma once

#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// Adds to `uniform` the phis and selects of a structured function at which all invocations of a
/// draw or a workgroup take the same operand. What this cannot show to be uniform is left out.
void find_uniform_choices(const Module& module, const Function& function, SparseSet& uniform);

}  // namespace whittle::spirv
