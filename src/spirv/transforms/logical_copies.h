#pragma once

#include "spirv/context.h"

namespace whittle::spirv {

/// Whether two types differ only in layout, and are small enough for `expand_logical_copy`.
bool can_expand_logical_copy(const Module& module, Id from, Id to);
/// Turns `id` into a construct of its own type from the members of its one operand.
void expand_logical_copy(Module& module, Id id);

/// Spells out small copies between types that differ only in layout, since some drivers crash on
/// OpCopyLogical.
///
///   copy_logical s   =>   construct (extract s, 0), (extract s, 1)
///
/// It comes last, because other transforms see through the one instruction more easily.
bool expand_logical_copies(Context& context, Function& function);

}  // namespace whittle::spirv
