#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Moves access chains, and loads of memory that cannot change, into the one branch that uses them.
///
///   x = load u;  if c { f(x) }   =>   if c { x = load u;  f(x) }
///
/// Nothing enters a loop, so nothing runs more often than it did.
void sink_loads(const Context& context, Function& function);

}  // namespace whittle::spirv
