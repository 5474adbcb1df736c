#pragma once

#include <span>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Removes the DontInline mark from these functions. Returns whether any had it.
bool allow_inlining(Module& module, std::span<const Id> functions);

/// The functions that cannot be legal as long as they are called: those that take or return what
/// SPIR-V cannot pass, that get arguments of another type, or that use a static resource or
/// interpolate what they are given.
std::vector<Id> functions_to_inline(const Module& module);

}  // namespace whittle::spirv
