#pragma once

#include "spirv/binary/blocks.h"

namespace whittle::spirv {

/// Turns a function's blocks into regions, and drops the blocks that cannot be reached. Returns
/// whether the function still needs `make_exits_writable`.
///
/// A shader that plainly breaks the rules of structure is refused. A function keeps SPIR-V's own
/// blocks if it is irreducible, or if its regions and their flags would make a shader invalid.
[[nodiscard]] bool structurize(Decoder& decoder, const Blocks& blocks, Function& function);

}  // namespace whittle::spirv
