#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// The functions that cannot be legal as long as they are called: those that take or return what
/// SPIR-V cannot pass, that get arguments of another type, or that use a static resource or
/// interpolate what they are given.
std::vector<Id> functions_to_inline(const Module& module);

}  // namespace whittle::spirv
