#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Rewrites the instructions of SPV_AMD_shader_ballot, SPV_AMD_gcn_shader and
/// SPV_AMD_shader_trinary_minmax with standard ones.
///
///   FMid3AMD a, b, c   =>   FClamp a, (FMin b, c), (FMax b, c)
///
/// Subgroup operations raise the module's version to 1.3.
void replace_amd_extensions(Module& module);

}  // namespace whittle::spirv
