#pragma once

// HLSL front ends write modules that are not valid yet, and count on these passes.

#include "spirv/context.h"

namespace whittle::spirv {

/// Runs all of `-O` without regard to size, rewrites what that leaves illegal, and repeats. It
/// includes the repairs below. A later flag may still remove what is left, so that is no error
/// here; see `find_illegalities`.
void legalize_hlsl(Module& module, const Settings& settings);

/// Whether the module declares a type for local or static variables that hold resources, as only an
/// HLSL front end's output does.
bool has_resource_variables(const Module& module);

/// Makes the InterpolateAt instructions take the input itself rather than a value loaded from it.
/// Returns whether it changed any.
bool fix_interpolants(Module& module);

/// Makes an extended instruction an OpExtInstWithForwardRefsKHR exactly if it names a later id.
void fix_forward_references(Module& module);

}  // namespace whittle::spirv
