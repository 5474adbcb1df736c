#pragma once

// Each of these removes one kind of declaration that nothing refers to, and leaves the others.

#include "spirv/context.h"

namespace whittle::spirv {

/// Those that no entry point or export reaches.
void remove_dead_functions(Module& module);
void remove_dead_constants(const Context& context);
/// Global variables. Being in an interface is a use.
void remove_dead_variables(const Context& context);

/// Makes each entry point's interface list exactly the variables that its call tree names.
void remove_unused_interface_variables(Module& module, const Settings& settings);
/// Only adds those that are missing.
void complete_interfaces(Module& module);
/// The same for outputs alone.
void remove_unused_outputs(Module& module);

}  // namespace whittle::spirv
