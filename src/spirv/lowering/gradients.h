#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Makes a sample take its level of detail from derivatives that are computed just before it, so
/// that the sample itself may then move into a divergent branch.
///
///   sample t, at   =>   sample t, at, Grad (DPdx at), (DPdy at)
///
/// Vulkan defines the implicit level by the same derivatives. Returns false, and changes nothing,
/// for an instruction that has no such form: one with a bias or a projection, or a query.
bool make_gradients_explicit(Module& module, Id sample);

}  // namespace whittle::spirv
