#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Gives arrays of arrays of descriptors one dimension, which is all that Vulkan has.
///
///   t[2][3];  chain t, i, j   =>   t[6];  chain t, i * 3 + j
///
/// A variable stays as it is if a row of it is loaded or passed on.
void flatten_descriptor_arrays(Module& module);

}  // namespace whittle::spirv
