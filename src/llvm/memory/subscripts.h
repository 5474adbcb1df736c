#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Module.h>

namespace whittle::plugin {

/// Marks each load and store that clang has written as a subscript of a struct's member: `s->a[i]`.
///
/// LLVM soon turns that address into plain arithmetic, which looks just like the byte arithmetic
/// by which C may get from a member to its neighbors. The mark is an access group that no loop
/// names. It changes no optimization, and passes keep it only if all the accesses that they merge
/// have it.
void mark_subscripts(llvm::Module& module);

/// Reads the marks, also those of the modules that were linked into this one.
class SubscriptMarks {
 public:
  explicit SubscriptMarks(const llvm::Module& module);

  bool has_mark(const llvm::Instruction& access) const;

 private:
  llvm::SmallPtrSet<const llvm::MDNode*, 4> groups_;
};

}  // namespace whittle::plugin
