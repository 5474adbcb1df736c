#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Removes instructions and phis whose results nothing needs, dead cycles included.
///
///   %1 = begin_borrow %0; %2 = struct_extract %1, #S.x; end_borrow %1   =>   nothing
///
/// Only what has no effect and consumes nothing goes, so no owned value's lifetime changes.
void remove_dead_code(Function& function);

}  // namespace whittle::sil
