#pragma once

#include "sil/ir/function.h"

namespace whittle::sil {

/// Joins the lifetime of a copy with that of its owned source.
///
///   %1 = copy_value %0; use %0; destroy_value %0; consume %1   =>   use %0; consume %0
///
/// The joined value lives as long as either did, so the object is freed when it was before. Where
/// a destroy follows the consuming use, the lifetime gets shorter: that is done only if nothing
/// uses the value in between and no program can tell.
void join_lifetimes(Function& function);

}  // namespace whittle::sil
