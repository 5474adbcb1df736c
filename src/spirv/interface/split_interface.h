#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Gives the elements of input and output arrays, and the columns of such matrices, variables of
/// their own at the locations that they had.
///
///   location 2: in mat2 m   =>   location 2: in vec2 m0;  location 3: in vec2 m1
///
/// An array with an element for each vertex keeps that dimension. A variable with an index that is
/// not constant stays as it is.
void split_interface_variables(Module& module);

}  // namespace whittle::spirv
