#pragma once

#include <llvm/IR/Module.h>

namespace whittle::plugin {

/// Marks each load and store that clang has written as a subscript of a struct's member: `s->a[i]`.
///
/// LLVM soon turns that address into plain arithmetic, which looks just like the byte arithmetic
/// by which C may get from a member to its neighbors. Passes drop a mark that they do not know
/// when they merge or speculate an access, so a mark that is still there is still true.
void mark_subscripts(llvm::Module& module);

bool is_marked_subscript(const llvm::Instruction& access);

}  // namespace whittle::plugin
