#pragma once

#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Leaves a function only the parameters and results that carry something.
///
///   call f, x, 1, y;  call f, z, 1, w   =>   call f, x;  call f, z      if f ignores its third
///
/// A parameter goes if it is unused, or if all calls pass the same constant or global variable. A
/// struct that a caller builds only for the function to take apart is passed as its members. A
/// result goes, or a member of one, if no caller reads it.
void trim_signatures(Context& context, FunctionOptimizer& optimizer);

}  // namespace whittle::spirv
