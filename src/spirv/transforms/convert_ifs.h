#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Replaces a branch that only chooses between values with selects.
///
///   if c { a = x + 1 } else { };  phi a, x   =>   a = x + 1;  select c, a, x
///
/// Both arms then run, so each may hold only a few instructions that are safe to speculate.
bool convert_ifs(const Context& context, Function& function, const Census& census);

}  // namespace whittle::spirv
