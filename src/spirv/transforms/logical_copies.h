#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Spells out small copies between types that differ only in layout, since some drivers crash on
/// OpCopyLogical.
///
///   copy_logical s   =>   construct (extract s, 0), (extract s, 1)
///
/// It comes last, because other transforms see through the one instruction more easily.
bool expand_logical_copies(Context& context, Function& function);

}  // namespace whittle::spirv
