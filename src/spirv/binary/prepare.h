#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// The last edit of a module, after which the writer only reads it. It declares the constants that
/// blocks need in place of regions, hides the constants that validators forbid, and gives loops a
/// form that SPIRV-Cross translates rightly.
///
/// Transforms would undo this, so whoever looks at a module between passes prepares a copy.
void prepare_for_writing(Module& module);

}  // namespace whittle::spirv
