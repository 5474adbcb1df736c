#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Operator.h>

#include <cstdint>

namespace whittle::plugin {

/// The byte offsets `offset + n * stride`, for any n. A stride of 0 means exactly `offset`.
struct OffsetPattern {
  int64_t offset = 0;
  int64_t stride = 0;

  /// This pattern, moved by any multiple of `step`.
  OffsetPattern spread(int64_t step) const;
  OffsetPattern shifted(int64_t distance) const {
    return OffsetPattern{offset + distance, stride}.spread(0);
  }
};

/// Offsets and indices stay below this, so that their products cannot overflow.
constexpr int64_t kMaxOffset = int64_t{1} << 30;

/// What one or more `getelementptr` add to a pointer.
struct Displacement {
  struct Term {
    llvm::Value* index;
    int64_t scale;
    /// What the term is a multiple of if the index is unknown. Where the product may wrap, that
    /// is only the power of two in `scale`.
    int64_t stride;
  };

  int64_t constant = 0;
  llvm::SmallVector<Term, 2> terms;

  /// Returns false, and changes nothing, for a step that cannot be described.
  bool add(const llvm::GEPOperator& step, const llvm::DataLayout& layout);
};

/// Calls `accept` with each value of `type` in the initializer at one of the offsets, until it
/// returns false. Returns whether all of them could be read and were accepted.
bool all_initial_values(llvm::GlobalVariable& global, OffsetPattern offsets, llvm::Type* type,
                        llvm::function_ref<bool(llvm::Constant&)> accept);

}  // namespace whittle::plugin
