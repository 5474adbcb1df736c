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

// The same for one If. The walk calls these as it leaves each, which spares most functions a second
// walk. What dead code makes look too costly there is left for `convert_ifs`.

bool is_worth_converting(const Module& module, Id opener);
/// Returns the first instruction after those of the arms.
Id convert_to_selects(const Context& context, Id opener);

}  // namespace whittle::spirv
