#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Declares the capability that an index into this array of descriptors needs if it is no constant.
void allow_dynamic_index(Module& module, Id array);

/// Carries NonUniform from an index into an array of descriptors to the pointers and handles that
/// are made from it, where Vulkan wants it, and declares the capabilities for that. A front end
/// cannot do so where the value passes through a variable or a call.
void spread_non_uniform(Module& module);

}  // namespace whittle::spirv
