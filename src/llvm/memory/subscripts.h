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
#include <optional>

#include "llvm/memory/offsets.h"

namespace whittle::plugin {

struct ArrayMember {
  /// Counted from the pointer. The last member of a struct may be longer than its type says, so it
  /// has no end. A pointer that is passed on may also become the end of an array just before.
  /// An empty range says only that the pointer is no longer in the array that it was in.
  ByteRange bytes;
  /// Whether the pointer is only subscripted, to load or store. Then all arithmetic on it stays in
  /// the array, whatever LLVM has made of it. Otherwise bytes may be counted back to the owner.
  bool is_only_subscripted = false;
};

/// Marks the pointers to array members, so that they stay apart from plain arithmetic. A mark is a
/// call that returns its argument: LLVM's alias analysis sees through it, and its code generator
/// drops it. Most are found only before LLVM has simplified anything.
///
/// Returns how many it has added, as `remove_array_marks` returns how many it has removed.
size_t add_array_marks(llvm::Module& module);
size_t remove_array_marks(llvm::Module& module);

/// If `pointer` is a mark, the array that it points to the start of.
std::optional<ArrayMember> marked_array(const llvm::Value& pointer);

}  // namespace whittle::plugin
