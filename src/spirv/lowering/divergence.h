#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Readies an instruction to move into a branch that only some invocations take. A sample gets its
/// level of detail from derivatives that are computed just before it, and so outside the branch:
///
///   sample t, at   =>   sample t, at, Grad (DPdx at), (DPdy at)
///
/// Vulkan defines the implicit level by the same derivatives. Returns false, and changes nothing,
/// for any other instruction that depends on its neighbours, such as a sample with a bias or a
/// call.
bool prepare_for_divergence(Module& module, Id id);

}  // namespace whittle::spirv
