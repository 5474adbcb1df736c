#pragma once

#include <llvm/IR/Instructions.h>

namespace whittle::plugin {

/// Whether `use` is the address of a load or store, and not the value that is stored.
inline bool is_accessed_address(const llvm::Use& use) {
  return llvm::isa<llvm::LoadInst>(use.getUser()) ||
         (llvm::isa<llvm::StoreInst>(use.getUser()) &&
          use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex());
}

}  // namespace whittle::plugin
