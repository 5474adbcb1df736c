#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Puts a closure that is only used as a non-escaping one on the stack, where it borrows its
/// captures.
///
///   %c = partial_apply %f(copy %x)           %n = partial_apply [on_stack] %f(%x)
///   %n = convert_escape_to_noescape %c   =>  apply %g(%n)
///   apply %g(%n); destroy %n; destroy %c     destroy %n
///
/// What the heap context held is released where the context was, in the same order. The slot of an
/// `@in_guaranteed` capture is destroyed there too, and freed only after that.
/// In raw SIL, closures that swiftc has yet to check for escapes are left to it.
void put_closures_on_stack(Function& function);

}  // namespace whittle::sil
