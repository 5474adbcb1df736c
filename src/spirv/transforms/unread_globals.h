#pragma once

#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Removes the stores to Private and Workgroup variables that no function reads.
///
///   shared table[];  table[i] = x   =>   nothing
///
/// Only this module can see them, and any use but a store counts as a read.
void remove_unread_stores(const Context& context, FunctionOptimizer& optimizer);

}  // namespace whittle::spirv
