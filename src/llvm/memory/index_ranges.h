#pragma once

#include <llvm/IR/GEPNoWrapFlags.h>
#include <llvm/IR/PassManager.h>

#include "llvm/memory/offsets.h"

namespace whittle::plugin {

/// What LLVM's analyses know of an index that has no set.
class IndexRanges {
 public:
  explicit IndexRanges(llvm::FunctionAnalysisManager& analyses) : analyses_(analyses) {}

  /// What `index` times `scale` can be, in a `getelementptr` with these flags. The bounds of loops
  /// take long to find, so they are used only on request.
  Offsets products(llvm::Value& index, int64_t scale, llvm::GEPNoWrapFlags flags,
                   const llvm::DataLayout& layout, bool uses_loop_bounds);

 private:
  llvm::FunctionAnalysisManager& analyses_;
};

}  // namespace whittle::plugin
