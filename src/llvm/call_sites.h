#pragma once

// What may be done to a call, apart from what it computes.

#include <llvm/IR/Instructions.h>

namespace whittle::plugin {

/// Whether `call` may become a choice among copies of itself.
bool may_copy(const llvm::CallBase& call);

/// Whether `call` may name `target`. A direct call is held to more than an indirect one, even if
/// it never runs.
bool may_name(const llvm::CallBase& call, llvm::Function& target);

/// Moves ahead of `call` what must stay in the entry block when that is split there.
void prepare_to_split(llvm::CallBase& call);

/// A direct call needs a source location if its function has one; an indirect call does not.
void ensure_location(llvm::CallBase& call);

}  // namespace whittle::plugin
