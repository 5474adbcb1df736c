#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Has SPIRV-Cross evaluate in time what comes from a load through a buffer reference. It pastes
/// such a load past any store:
///
///   t = load a;  store a, x;  store b, t   becomes   a = x;  b = a;
///
/// So a value that holds such a load, and is used after a write, is copied where it is made.
void copy_physical_loads(Module& module, Function& function);

}  // namespace whittle::spirv
