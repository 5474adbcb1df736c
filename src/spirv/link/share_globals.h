#pragma once

#include <vector>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Replaces each type, constant, capability, extension, import and memory model by the first that
/// says the same. Types that contain themselves are the same unless some path tells them apart.
/// The caller resolves operands.
void share_globals(Module& module);

/// An order-free form of the decorations of `target`, less its linkage. Their operands must be
/// resolved.
std::vector<uint32_t> decoration_key(const Module& module, Id target);

}  // namespace whittle::spirv
