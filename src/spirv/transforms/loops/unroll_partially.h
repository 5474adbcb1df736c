#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Makes each trip of a loop that is marked Unroll do the work of `factor` trips.
///
///   loop { test;  a }   =>   loop { test;  a;  test;  a }
///
/// Each copy keeps its exits, so the trip count need not be known. Where it is, only the one test
/// that can succeed stays, and the others become constants.
bool unroll_partially(Context& context, uint32_t factor);

}  // namespace whittle::spirv
