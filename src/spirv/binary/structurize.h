#pragma once

#include "spirv/binary/blocks.h"

namespace whittle::spirv {

/// Turns a function's blocks into regions by following the declared merges, and drops the blocks
/// that cannot be reached.
///
/// Kernels may have any control flow, and shaders a few shapes that regions do not express, such as
/// a conditional branch without a merge that leaves an if. Such a function stays a graph. A shader
/// that plainly breaks the rules of structure is refused.
void structurize(Decoder& decoder, const Blocks& blocks, Function& function);

}  // namespace whittle::spirv
