#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Removes unreachable blocks, merges a block into its only predecessor, and drops a `cond_br`
/// whose arms are empty and alike.
///
///   bb0: a; br bb1(%x)   bb1(%p): use %p   =>   bb0: a; use %x
///
/// Every path runs the same instructions as before, and no critical edge appears.
void clean_up_control_flow(Function& function);

/// Replaces a terminator by a branch to one successor, passing on a `switch_enum`'s payload.
void fold_terminator(Instruction& terminator, size_t successor);

}  // namespace whittle::sil
