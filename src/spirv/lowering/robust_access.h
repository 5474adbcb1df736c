#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Clamps each index of an access chain, and the coordinate of a texel pointer, to what exists.
///
///   chain a, i   =>   chain a, clamp(i, 0, length(a) - 1)
///
/// An untyped pointer may be used only as a type that fits in what its variable declares there.
/// Throws an Error for a module whose pointers cannot all be bounded that way.
void clamp_accesses(Module& module);

}  // namespace whittle::spirv
