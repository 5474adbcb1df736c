#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Gives each member of a local struct or array a variable of its own.
///
///   store (chain s, 1), x;  y = load s   =>   store s1, x;  y = construct (load s0), (load s1)
///
/// Every first index is a constant, so each access is known to reach one member.
bool split_aggregates(Context& context, Function& function);

}  // namespace whittle::spirv
