#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Merges repeated capabilities, extensions, imports and decorations, and types that agree in
/// their operands and decorations.
void remove_duplicates(Module& module);

/// Merges the types that may be declared only once, after their operands have become equal.
/// `finish_edits` must follow.
void merge_unique_types(Module& module);

}  // namespace whittle::spirv
