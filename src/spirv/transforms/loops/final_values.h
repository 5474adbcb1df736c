#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Replaces an integer that a loop of a known length only counts up with its value after the loop.
///
///   for i in 0..3 { n += 2 };  use n   =>   for i in 0..3 { };  use n + 6
bool compute_final_values(Context& context, Function& function, const Census& census);

}  // namespace whittle::spirv
