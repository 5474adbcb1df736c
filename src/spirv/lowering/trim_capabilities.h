#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Removes the capabilities that nothing in the module needs, and the extensions that only they
/// needed. A capability for which there is no rule here stays, as does all of a library's.
void trim_capabilities(Module& module);

}  // namespace whittle::spirv
