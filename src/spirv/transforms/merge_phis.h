#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Merges phis that are equal only if one first assumes it, which the forward walk cannot do.
///
///   i = phi(0, i + 1);  j = phi(0, j + 1)   =>   j is i
///
/// They start equal and take the same steps, so they are equal on every trip.
bool merge_phis(Context& context, Function& function, const Census& census);

}  // namespace whittle::spirv
