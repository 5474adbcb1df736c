#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Makes each block load and combine the images and samplers that it uses, as SPIR-V demands.
/// Inlining and value numbering part them from their users.
///
/// Descriptors do not change, so loading one again gives the same handle.
bool localize_handles(Module& module, Function& function);

}  // namespace whittle::spirv
