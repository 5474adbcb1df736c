#pragma once

#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Makes a Private variable that only one function uses a variable of that function, where it can
/// be promoted.
///
/// The function must be an entry point that nothing calls: it runs once, so no value has to last
/// from one call to the next.
void localize_privates(const Context& context, FunctionOptimizer& optimizer);

}  // namespace whittle::spirv
