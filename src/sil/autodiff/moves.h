#pragma once

#include "sil/autodiff/leaves.h"

namespace whittle::sil::autodiff {

/// Fails if `move(by:)` would go past code that guards a variable in `type`: it writes to storage,
/// and so runs no observer, no property wrapper's setter, and no `move(by:)` of a part.
void require_movable(Type type, Leaves& leaves, const Module& module, const SourceLocation& place);

}  // namespace whittle::sil::autodiff
