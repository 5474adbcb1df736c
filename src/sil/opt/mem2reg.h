#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Turns stack slots that are only stored whole, loaded and destroyed into SSA values.
///
///   %s = alloc_stack; store %x to [init] %s; %y = load [copy] %s; destroy_addr %s
///     =>   %y = copy_value %x; destroy_value %x
///
/// Each copy and destroy stays in its place, and a lexical slot's values become lexical, so no
/// lifetime changes. A `store_borrow` becomes a borrow. A slot that is initialized on only some of
/// the paths to a point stays in memory.
void promote_stack_slots(Function& function);

}  // namespace whittle::sil
