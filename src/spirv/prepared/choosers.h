#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// The functions of which specializing leaves little, but another part for each call.
///
///   pick(mode, a, b) { switch mode { case 0: return a;  case 1: return b; … } }
///   pick(MODES & 7, x, y);  pick(MODES >> 3, x, y)
///
/// A specialization follows a function once for all its calls, so it would copy all of such a one,
/// and all that its arguments need. They are better inlined beforehand.
IdList find_choosers(const Module& module);

}  // namespace whittle::spirv
