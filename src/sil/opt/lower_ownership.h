#pragma once

#include "sil/opt/passes.h"

namespace whittle::sil {

/// Rewrites ownership SSA as plain SIL, which counts references by hand.
///
///   %c = copy_value %x; %b = begin_borrow %c; use %b; end_borrow %b; destroy_value %c
///     =>   retain_value %x; use %x; release_value %x
///
/// Every copy and destroy stays in its place. A closure on the stack becomes a stack allocation,
/// freed where its last copy was destroyed or as soon after that as nesting allows.
///
/// Returns false, and changes nothing, if that needs a layout that the text does not show. Such a
/// function stays in ownership SSA, which swiftc accepts beside plain SIL.
bool lower_ownership(Function& function);

void lower_all_ownership(Module& module, const PassOptions& options);

}  // namespace whittle::sil
