#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Removes names, source text, lines and the debug instruction sets. A string stays if another
/// instruction, such as a debug printf, uses it.
void strip_debug_info(Module& module);

}  // namespace whittle::spirv
