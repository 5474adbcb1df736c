#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Moves each `destroy_addr` up to the last use of its memory. If those uses copy out all that
/// needs destroying, whole or field by field, they become takes and the destroy goes.
///
///   copy_addr %x to [init] %y; destroy_addr %x   =>   copy_addr [take] %x to [init] %y
///
/// A destroy never passes a deinit barrier: an instruction that could tell whether a `deinit` has
/// run, or whose effect a `deinit` could see. Nor is a part taken if a field of it is read later.
void hoist_destroys(Function& function);

}  // namespace whittle::sil
