#pragma once

// Joins access chains whose base is another chain.

#include "spirv/context.h"

namespace whittle::spirv {

/// Rewrites a plain chain on a plain chain as one, or returns the base of a chain without indices.
///
///   chain (chain p, i), j   =>   chain p, i, j
Id combine_chains(Module& module, Inst& chain);

/// Does so throughout a function, and also for the chains that step a pointer over elements.
///
///   ptr_chain (chain p, i), n   =>   chain p, i + n
///
/// Steps are added only where both have the same stride and the same width.
void combine_all_chains(const Context& context, Function& function);

}  // namespace whittle::spirv
