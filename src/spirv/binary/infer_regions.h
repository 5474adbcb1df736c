#pragma once

#include "spirv/binary/blocks.h"

namespace whittle::spirv {

/// Turns the blocks of a kernel's function into regions by its edges alone, with no flags and no
/// copies of code. Of its merge instructions only the hints count.
///
/// Returns false and changes nothing if a cycle has several entries, or if the regions would nest
/// deeper than `kMaxRegionNesting`.
[[nodiscard]] bool infer_regions(Module& module, const Blocks& blocks, Function& function);

}  // namespace whittle::spirv
