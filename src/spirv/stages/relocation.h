#pragma once

#include "spirv/stages/arrangement.h"

namespace whittle::spirv {

/// Declares the arrangement's variables in both stages and removes the dissolved ones. Stores of
/// lanes that are not needed go, and reads take their substitutes. What that leaves dead or
/// foldable is for -O.
void relocate_varyings(Boundary& boundary, const Arrangement& arrangement);

}  // namespace whittle::spirv
