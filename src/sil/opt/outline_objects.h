#pragma once

#include "sil/opt/passes.h"

namespace whittle::sil {

/// Turns an array literal of constants into a statically initialized global, and likewise the
/// object that a global `let` is initialized with.
///
///   allocate 2 elements; store 4; store 7; finalize   =>   Array(global_value @table)
///
/// A static array is never uniquely referenced, so it is copied before its first change. The
/// object of a global `let` is made once and never freed, so it keeps its identity and lifetime.
void outline_objects(Module& module, const PassOptions& options);

}  // namespace whittle::sil
