#pragma once

#include "sil/opt/passes.h"

namespace whittle::sil {

/// Inlines small functions into callers in plain SIL. A callee in ownership SSA is lowered on the
/// way, and itself stays as it is.
void inline_into_lowered(Module& module, const PassOptions& options);

}  // namespace whittle::sil
