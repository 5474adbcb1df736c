#pragma once

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Numbers each id by a hash of what it is, so that what two modules share gets the same words in
/// both and they compress well together. Labels are numbered in order, after all others.
void canonicalize_ids(Module& module);

/// Undoes that: ids are numbered from one as they come.
void compact_ids(Module& module);

}  // namespace whittle::spirv
