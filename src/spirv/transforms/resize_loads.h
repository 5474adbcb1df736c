#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Loads only the parts of a composite that are used, where that is one part or a small share.
///
///   extract (load (chain p, i)), 2   =>   load (chain p, i, 2)
///
/// The narrower loads stand where the wide one stood, so they see the same memory. The wide
/// one is left for dead-code removal.
bool narrow_loads(const Context& context, Function& function);

}  // namespace whittle::spirv
