#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Marks the operations on 32-bit floats RelaxedPrecision.
void relax_float_operations(Module& module);

/// Computes in 16 bits what is marked RelaxedPrecision, and removes all such marks.
///
///   relaxed (FAdd a, b)   =>   widen (FAdd (narrow a), (narrow b))
///
/// A value is converted once, where it is made, and only if someone needs it in the other width.
/// Returns false if the module has no such mark.
bool convert_relaxed_to_half(Module& module);

}  // namespace whittle::spirv
