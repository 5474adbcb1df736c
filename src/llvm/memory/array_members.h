#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Metadata.h>

#include "llvm/memory/offsets.h"

namespace whittle::plugin {

/// Finds the arrays that are members of structs, from clang's tags for strict aliasing.
///
/// In LLVM IR `s->heap[i]` may reach any byte of `*s`, and nearly no program lets us prove that
/// `i` is not negative. C and C++ promise that a subscript stays in its array, and that promise is
/// taken only where these tags show that the code was compiled under their strict rules.
///
/// Programs that work do overrun arrays, so less is assumed than is promised: a subscript may
/// still reach one element before the array and everything behind it, and what it stores there
/// counts. An overrun is only trusted not to take a pointer apart, or to put one together.
class ArrayMembers {
 public:
  explicit ArrayMembers(const llvm::DataLayout& layout) : layout_(layout) {}

  /// The tags describe an array, a union and a `char` alike. With its padding, the last is no
  /// longer than this, so a member must be longer to count.
  static constexpr int64_t kMaxScalarSize = 8;

  struct Member {
    /// The bytes of the array.
    ByteRange bytes;
    /// Those, and the bytes of an array that ends at the offset: a pointer just past that one is
    /// the same pointer.
    ByteRange indexed;
  };

  /// The array at `offset` from `pointer`, if the accesses through `pointer` agree on one.
  std::optional<Member> at(const llvm::Value& pointer, int64_t offset);
  /// Whether the array types in the function's `getelementptr` are those that C makes promises on.
  bool has_strict_rules(const llvm::Function& function);

 private:
  /// A struct's type descriptor, and the offset from the pointer at which that struct starts.
  using Struct = std::pair<const llvm::MDNode*, int64_t>;
  using Structs = llvm::SmallSetVector<Struct, 2>;

  const Structs& structs_at(const llvm::Value& pointer);

  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, Structs> structs_;
  llvm::DenseMap<const llvm::Function*, bool> strict_functions_;
};

}  // namespace whittle::plugin
