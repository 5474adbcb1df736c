#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Splits a counted loop where a test of the counter changes its outcome for good.
///
///   for i in 0..n { if i == 0 { a } b }   =>   for i in 0..min(1, n) { a; b }  for i in 1..n { b }
///
/// The second loop goes on from the state that the first leaves. Loops of more than `max_growth`
/// instructions stay. The tests become constants, for the removal of dead branches.
bool peel_loops(Context& context, uint32_t max_growth);

}  // namespace whittle::spirv
