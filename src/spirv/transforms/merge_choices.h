#pragma once

#include "spirv/analysis/census.h"
#include "spirv/context.h"

namespace whittle::spirv {

/// Where a select or a phi chooses among results that differ in one operand, chooses that operand
/// and computes once.
///
///   select c, (a * k), (b * k)   =>   (select c, a, b) * k
bool merge_choices(Context& context, Function& function, const Census& census);

}  // namespace whittle::spirv
