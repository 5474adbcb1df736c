#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Computes before a loop what is the same on each trip.
///
///   loop { x = a * b;  … }   =>   x = a * b;  loop { … }
///
/// It then runs even if no trip would have reached it, so it must be harmless, or stand at the very
/// start of the loop.
void hoist_invariants(const Context& context, Function& function);

}  // namespace whittle::spirv
