#pragma once

#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/PassManager.h>

#include <optional>

namespace whittle::plugin {

/// What LLVM's analyses, and the profile if there is one, tell the cost models.
class Estimates {
 public:
  Estimates(llvm::Module& module, llvm::FunctionAnalysisManager& analyses, bool inliner_follows)
      : analyses_(analyses), profile_(module), inliner_follows_(inliner_follows) {}

  /// How often `block` runs in one call of its function.
  double frequency(llvm::BasicBlock& block);
  /// How often `block` ran in the profile.
  std::optional<uint64_t> count(llvm::BasicBlock& block);
  /// Whether `block` is cold, or lies in a function that is to be small.
  bool must_not_grow(llvm::BasicBlock& block);
  bool is_hot(llvm::Function& function);

  /// The machine instructions that `instruction` becomes.
  int64_t size(llvm::Instruction& instruction);
  /// Whether the inliner will take `target` if `call` names it.
  bool would_inline(llvm::CallBase& call, llvm::Function& target);
  /// The instructions that the inliner would add for each one that it saves at `call`.
  double growth_per_saving(llvm::CallBase& call, bool is_hot);

 private:
  llvm::FunctionAnalysisManager& analyses_;
  llvm::ProfileSummaryInfo profile_;
  bool inliner_follows_;
};

}  // namespace whittle::plugin
