#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Joins the arms of an If that both only end the function, or for size, both end in one call.
///
///   if c { return } else { return }    =>   return
///   if c { f(a) } else { f(b) }        =>   f(phi a, b)
///
/// For speed two calls stay, since a driver inlines each and then folds its constants.
bool merge_arms(const Context& context, Function& function, const Census& census);

}  // namespace whittle::spirv
