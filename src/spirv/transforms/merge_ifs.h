#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Makes fewer or shorter branches out of ifs that cannot become selects.
///
///   if a { if b { x } }                        =>   if a && b { x }
///   if c { store p, a } else { store p, b }    =>   store p, (phi a, b)
///
/// The same invocations run the same effects in the same order; only what computes `b` is
/// speculated. Where `b` may be poison, the two tests are joined by a select, which stops it.
bool merge_ifs(const Context& context, Function& function, const Census& census);

}  // namespace whittle::spirv
