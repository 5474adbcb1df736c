#pragma once

#include "sil/opt/owners/witnesses.h"

namespace whittle::sil::owners {

/// Prepares the mutation of a property whose `didSet` only glances at `oldValue`. It inlines the
/// setter and the observer there, and takes the glances before the mutation.
///
///   r = w.items; r.append(x); old = w.items; w.items = r; use old.count
///     =>   r = w.items; n = r.count; r.append(x); w.items = r; use n
void glance_at_old_values_early(Function& function, const Witnesses& witnesses);

}  // namespace whittle::sil::owners
