#pragma once

#include <llvm/IR/InstrTypes.h>

#include "llvm/memory/offsets.h"

namespace whittle::plugin {

/// The bytes, counted from the result of a call that allocates, that every path stores to before
/// anything can read them. What they held at first, such as the zero of `calloc`, is never seen.
///
///   p = calloc(1, 16);  if (!p) return 0;  p->level = level;  keep(p);
ByteRanges overwritten_after_allocation(const llvm::CallBase& call);

/// The same for a `memset`, counted from its destination.
ByteRanges overwritten_after_fill(const llvm::CallBase& fill);

}  // namespace whittle::plugin
