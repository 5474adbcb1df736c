#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Gives each chain, copy, select and phi of pointers the storage class and the type of what it is
/// made from. HLSL front ends pass a part of a buffer where a function takes a local variable,
/// whose type lacks the layout, so loads and stores convert between types that differ only in that.
void fix_storage_classes(Module& module);

}  // namespace whittle::spirv
