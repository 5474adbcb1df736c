#pragma once

#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Gives the calls that pass the same constants a copy of the callee that is made for them, where
/// little of it is left. The inliner then weighs each copy as it does any function.
///
///   call pick, 0, x;  call pick, 7, y   =>   call pick0, 0, x;  call pick7, 7, y
///
/// A driver inlines every call before it folds, so it pays for the whole callee at each.
void version_functions(Context& context, FunctionOptimizer& optimizer);

}  // namespace whittle::spirv
