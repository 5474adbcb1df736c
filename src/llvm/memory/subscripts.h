#pragma once

// What C and C++ promise of the arrays that are members of structs.
//
// In LLVM IR `s->heap[i]` may reach any byte of `*s`, and few programs let us prove that `i` is not
// negative. C promises that a subscript stays in its array. That promise is taken only from clang's
// own output, and only where its tags show that the code was compiled under strict aliasing.
//
// Programs that work do overrun arrays, so less is assumed than is promised. A subscript may still
// reach one element before its array and everything behind it, and what it stores there counts.
// Such an *overrun* is only trusted not to take a pointer apart, or to put one together.

#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <optional>

#include "llvm/memory/offsets.h"

namespace whittle::plugin {

struct ArrayMember {
  /// kUnbounded for the last member of a struct, which may be longer than its type says.
  int64_t size;
  /// Whether the pointer is only subscripted, to load or store. Then all arithmetic on it stays in
  /// the array, whatever LLVM has made of it. Otherwise bytes may be counted back to the owner.
  bool is_only_subscripted;
};

/// Finds the pointers to array members, in clang's output or by their marks.
class ArrayMembers {
 public:
  /// The array that `pointer` is made to point to the start of.
  std::optional<ArrayMember> at(const llvm::Value& pointer);

 private:
  bool has_strict_aliasing(const llvm::Function& function);

  llvm::DenseMap<const llvm::Function*, bool> strict_functions_;
};

/// Keeps those pointers apart from plain arithmetic until the link, by a call that returns its
/// argument. LLVM's alias analysis sees through the call, and its code generator drops it.
/// Returns whether anything has changed, as `remove_array_marks` does.
bool add_array_marks(llvm::Module& module);
bool remove_array_marks(llvm::Module& module);

}  // namespace whittle::plugin
