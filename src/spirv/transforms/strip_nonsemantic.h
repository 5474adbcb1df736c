#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Removes the instruction sets whose names start with "NonSemantic.", which by definition change
/// no result, and the decorations that HLSL compilers add for reflection.
void strip_nonsemantic_info(Module& module);

}  // namespace whittle::spirv
