#pragma once

#include "spirv/binary/blocks.h"

namespace whittle::spirv {

/// Turns a function's blocks into regions, and drops the blocks that cannot be reached. Returns
/// whether the function still needs `make_exits_writable`.
///
/// A shader that plainly breaks the rules of structure is refused. A kernel without merge
/// instructions stays a graph, as does a shader whose regions would nest deeper than SPIR-V allows.
[[nodiscard]] bool structurize(Decoder& decoder, const Blocks& blocks, Function& function);

}  // namespace whittle::spirv
