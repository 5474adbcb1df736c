#pragma once

#include "spirv/context.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// Replaces calls with the callee's body, whose early returns become exits from a Scope.
///
/// The only call of a function takes the body itself. A function with several calls is first
/// optimized, once, and then copied where that stays within the goal's bound on growth.
///
/// A callee that may end the invocation stays a call in a loop's continuing part, where SPIR-V has
/// no way to leave. Variables move to the caller, and the initializers of writable ones run at the
/// call.
void inline_calls(Context& context, FunctionOptimizer& optimizer);

}  // namespace whittle::spirv
