#pragma once

#include "sil/ir/function.h"
#include "sil/opt/obstacle.h"

namespace whittle::sil {

/// Turns whole live ranges from owned to guaranteed, and so removes the copies that start them.
///
///   %1 = copy_value %0; %2 = enum .some %1; use %2; destroy_value %2   =>   %2 = enum .some %0;
///   use %2
///
/// A range follows forwarding instructions. Where a phi, struct or tuple joins several ranges, all
/// are converted together or none. It is safe because nothing in the range needs ownership, and
/// each source is alive, or is kept alive, until the range's last destroy.
void borrow_copies(Function& function);

/// The same, where ranges may also start at a `load [copy]`, which becomes a `load_borrow`. The
/// memory must not change during the range: it lies in a read access or an unwritten modify access,
/// is a `let` of a borrowed object, or nothing in between can write it.
void borrow_loads(Function& function);

/// What keeps `borrow_loads` from removing a `copy_value` or a `load [copy]`.
Obstacle obstacle_to_borrowing(Instruction& copy);

}  // namespace whittle::sil
