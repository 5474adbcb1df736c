#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Gives each entry point its own copy of a Private variable that several of them use, and nothing
/// else does, so that each copy can become a local variable. Only one entry point runs in an
/// invocation, so no value ever passes between them.
///
/// An interface no longer lists a Private resource that nothing uses.
void unshare_statics(Module& module);

}  // namespace whittle::spirv
