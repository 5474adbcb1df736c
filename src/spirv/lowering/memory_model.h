#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Moves a module from the GLSL450 memory model to Vulkan's, in which accesses say what the
/// Coherent and Volatile decorations said of the memory.
///
///   load coherent   =>   load p, NonPrivatePointer | MakePointerVisible QueueFamily
///
/// An access that may reach such memory counts as one that does, which only orders more.
void upgrade_memory_model(Module& module);

/// Marks as volatile the built-ins that can change while an invocation of their stage runs: on the
/// loads under Vulkan's memory model, and otherwise on the variable.
void spread_volatile_semantics(Module& module);

}  // namespace whittle::spirv
