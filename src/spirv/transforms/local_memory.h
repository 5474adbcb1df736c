#pragma once

// The separate steps towards SSA form, which `-O` takes all at once. They concern only local
// variables whose address does not escape.

#include "spirv/context.h"

namespace whittle::spirv {

/// Within a block, forwards what was stored to or loaded from a whole variable, and removes a
/// store that the next overwrites.
void forward_within_blocks(Module& module);

/// Promotes the variables that are only accessed whole, and written once.
void promote_single_stores(Module& module, const Settings& settings);

/// Accesses a variable whole where all its chains have constant indices.
///
///   store (chain v, 1), x   =>   store v, (insert x, (load v), 1)
void convert_local_chains(Module& module);

/// Splits the structs and arrays of at most `limit` members; zero is no limit.
void split_local_aggregates(Module& module, const Settings& settings, uint32_t limit);

}  // namespace whittle::spirv
