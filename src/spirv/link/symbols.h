#pragma once

#include "spirv/ir/module.h"
#include "spirv/link/link.h"

namespace whittle::spirv {

/// Replaces each import by the export of its name, and drops the linkage that is no longer wanted.
/// Equal types must have equal ids. The caller resolves operands. Throws Error.
void resolve_symbols(Module& module, const LinkOptions& options);

}  // namespace whittle::spirv
