#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Rewrites single instructions whose work is already done:
///
///   struct_extract (struct (%a, %b)), #b      =>   %b, and so for tuples and destructures
///   begin_borrow %guaranteed … end_borrow     =>   %guaranteed
///   begin_borrow %owned, used only by calls   =>   %owned
///   move_value %x, which marks no variable    =>   %x
///   a static access to private memory         =>   the address
///
/// No owned value's lifetime changes.
void simplify(Function& function);

}  // namespace whittle::sil
