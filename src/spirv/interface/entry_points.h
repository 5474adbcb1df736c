#pragma once

// The lists of variables in entry points.

#include "spirv/context.h"

namespace whittle::spirv {

/// Makes each entry point's interface list exactly the variables that its call tree names.
void remove_unused_interface_variables(Module& module, const Settings& settings);
/// Only adds those that are missing, and drops repeats.
void complete_interfaces(Module& module);
/// Only removes the outputs that it does not name.
void remove_unused_outputs(Module& module);

}  // namespace whittle::spirv
