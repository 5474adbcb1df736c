#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Gives a shader's buffers, push constants and Workgroup blocks the untyped pointers of
/// SPV_KHR_untyped_pointers. The type that a pointer had moves to the instructions that use it.
///
///   load (chain p, i)   =>   load (untyped_chain T, p, i)      where p pointed to a T
///
/// A storage class keeps its typed pointers if one of their uses has no untyped form that certainly
/// reaches the same bytes.
void convert_to_untyped(Module& module);

}  // namespace whittle::spirv
