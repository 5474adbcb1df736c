#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Replaces a pure instruction by an equal one that dominates it, and a call of a class's lazy
/// getter, where an equal call dominates it, by a load of the property.
///
///   %a = struct_extract %b1, #x; end_borrow %b1; %c = struct_extract %b2, #x; use %c
///     =>   %a = struct_extract %b1, #x; use %a; end_borrow %b1
///
/// Operands count as equal through copies, moves and borrows, and the lifetime of the earlier
/// result is extended to the new uses. What escapes from ownership cannot be kept alive so, and
/// must have the very same operands.
void eliminate_common_subexpressions(Function& function);

}  // namespace whittle::sil
