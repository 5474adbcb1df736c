#pragma once

// Checks the invariants that inst.h states. A breach is a fault in whittle, not in its input.

#include <string_view>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Throws an Error that names `stage`, the instruction and the invariant that it breaks. It changes
/// nothing, so it may run in the middle of a pass.
void verify(const Module& module, std::string_view stage);

/// The same for one function, in time that depends on that function alone.
void verify(const Module& module, const Function& function, std::string_view stage);

}  // namespace whittle::spirv
