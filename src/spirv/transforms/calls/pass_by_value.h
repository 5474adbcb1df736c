#pragma once

#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Makes a function take the value of a local variable in place of a pointer to it, and return what
/// it would have left there. Promotion can then remove the variable on both sides.
///
///   store t, a;  r = call f, t;  b = load t
///     =>   s = call f, a;  r = extract s, 0;  b = extract s, 1
///
/// Nothing but its parameters lets a function reach its caller's variables. So the copy acts as the
/// variable did, unless another parameter leads to the same one and either is written.
void pass_by_value(Context& context, FunctionOptimizer& optimizer);

}  // namespace whittle::spirv
