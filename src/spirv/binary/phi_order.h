#pragma once

#include "spirv/binary/pasting.h"

namespace whittle::spirv {

/// Orders the phis of a loop so that SPIRV-Cross translates them rightly.
///
/// Phis take their values all at once, but SPIRV-Cross assigns them one by one. It overlooks that
/// an access chain or an image read, pasted into a later assignment, needs the old value:
///
///   i = phi 0, i + 1;  sum = phi 0, sum + src[i]   becomes   i++;  sum += src[i];
///
/// So a phi whose next value comes from such a lookup goes before the phis that index lookups.
/// Where two phis do both, no order serves, and a copy has the next value computed in time.
///
/// The loop and all before it must have their positions.
void order_phis(Module& module, Function& function, Id loop, const Positions& positions);

}  // namespace whittle::spirv
