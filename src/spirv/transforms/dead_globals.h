#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Removes the functions, variables, types and constants that nothing live refers to.
///
/// The roots are entry points, exports, outputs, WorkgroupSize, what the preserve flags name, and
/// every declaration that we know little about. Debug information keeps no function or variable.
void remove_dead_globals(const Context& context);

}  // namespace whittle::spirv
