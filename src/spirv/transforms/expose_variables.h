#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Removes what LLVM puts around a kernel's local variables, and what would keep them in memory.
/// Returns whether it changed anything.
///
///   PtrAccessChain v, 0, i   =>   AccessChain v, i
///   LifetimeStart v;  store v, x;  load v;  LifetimeStop v   =>   store v, x;  load v
///
/// A step over no elements is no step, and a variable without lifetime markers is always alive.
/// One that stays in memory anyway keeps its markers, which let a driver reuse its bytes.
bool expose_variables(const Context& context, const Function& function);

}  // namespace whittle::spirv
