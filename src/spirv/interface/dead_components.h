#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Cuts the unused elements or members off the end of the inputs or the outputs.
///
///   in vec4 a[8];  a[1]   =>   in vec4 a[2];  a[1]
///
/// Arrays are cut only where they face the application, since two stages must agree on a length.
void remove_dead_components(Module& module, spv::StorageClass storage);

}  // namespace whittle::spirv
