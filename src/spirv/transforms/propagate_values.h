#pragma once

#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Conditional constant propagation, on the few values that each scalar integer or Boolean takes.
///
///   k = c ? 1 : 4;  if k == 2 { a }                  =>   if false { a }
///   x = phi(1, y);  y = x == 1 ? x : 2               =>   x and y are 1
///
/// The core's solver assumes that nothing runs and adds what it must, so its sets cover every run.
/// Branches get constant conditions, and the next forward walk removes the dead arms.
bool propagate_values(Context& context, Function& function);

/// The same for all functions at once. A parameter takes only what some call passes, and a call
/// gives only what the callee returns for its arguments.
void propagate_across_calls(Context& context, FunctionOptimizer& optimizer);

}  // namespace whittle::spirv
