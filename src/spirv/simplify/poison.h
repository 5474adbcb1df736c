#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// False only if `value` is certainly not poison.
///
/// An oversized shift, for one, gives poison, which spreads to all that is computed from it. A
/// branch or an OpSelect stops poison on the side that it does not take, but OpLogicalAnd and
/// OpLogicalOr do not. So `a ? b : false` may become `a && b` only if `b` cannot be poison.
bool may_be_poison(const Module& module, Id value);

}  // namespace whittle::spirv
