#pragma once

#include "sil/opt/passes.h"

namespace whittle::sil {

/// Finds the few values that each integer or enum tag can have, through phis, branches and direct
/// calls, then folds what has only one, and the branches that can go only one way.
///
///   %x = flag ? 40 : 10;  %x > 5   =>   true
///
/// The core's solver does the work, on its lattice of value sets. Every function is also taken to
/// be called from outside with any arguments, so what it finds holds in every run.
void propagate_constants(Module& module, const PassOptions& options);

}  // namespace whittle::sil
