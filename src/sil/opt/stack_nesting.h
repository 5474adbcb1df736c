#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Delays each deallocation until all that was allocated after it has been freed.
///
///   alloc a; alloc b; dealloc a; …; dealloc b   =>   alloc a; alloc b; …; dealloc b; dealloc a
///
/// Every allocation must be freed once on each path that returns. Freeing runs no code, so doing
/// it later changes nothing.
void repair_stack_nesting(Function& function);

}  // namespace whittle::sil
