#pragma once

#include "spirv/ir/module.h"
#include "spirv/link/link.h"

namespace whittle::spirv {

/// Keeps one definition of each name, binds all others to it, and drops linkage no longer wanted.
/// Equal types must have equal ids. The caller resolves operands. Throws Error.
void resolve_symbols(Module& module, const LinkOptions& options);

}  // namespace whittle::spirv
