#pragma once

#include "check/module.h"

namespace whittle::check {

/// The module with ones, or else zeros, in each OpUndef and in each local, private or output
/// variable that has no initializer. A result that differs between the two fillings is undefined.
/// Types with numbers of fewer than 32 bits, long arrays, and the outputs of
/// tessellation-control and mesh shaders are left as they are.
Words with_undefined_values_filled(const Module& module, bool with_ones);

}  // namespace whittle::check
