#pragma once

#include "sil/opt/passes.h"

namespace whittle::sil {

/// Checks the noncopyable variables of raw SIL, and changes nothing. Throws Error with a diagnostic
/// for each part that is consumed twice, used after it is consumed, consumed while it is borrowed,
/// or consumed through an `inout` and not replaced.
///
///   a.swift:2:7: error: 'token' is used after it is consumed
///   a.swift:3:7: note: consumed here
///   a.swift:4:8: note: used here
///
/// A variable in a box can be assigned but not consumed, so the check is made on a copy of the
/// module in which boxes have been moved to the stack.
void check_noncopyable(Module& module, const PassOptions& options);

}  // namespace whittle::sil
