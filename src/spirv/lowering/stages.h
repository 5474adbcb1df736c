#pragma once

// Passes on what a shader's stage permits or promises.

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Where all entry points share a stage without derivatives, replaces the instructions that need
/// them with the bits 0xDEADBEEF. Before SPIR-V 1.3, also removes the barriers that it cannot have.
void replace_invalid_instructions(Module& module);

/// Adds the MaximallyReconvergesKHR mode to all entry points, or removes it. Throws an Error if
/// paths meet where that mode forbids it.
void set_maximal_reconvergence(Module& module, bool is_wanted);

}  // namespace whittle::spirv
