#pragma once

#include <llvm/IR/InstrTypes.h>
#include <llvm/ProfileData/InstrProf.h>

namespace whittle::plugin {

/// The value profile of an indirect call: how often it ran, and went to its most frequent targets.
class CallProfile {
 public:
  explicit CallProfile(const llvm::CallBase& call);

  /// Zero if there is no profile.
  uint64_t total() const { return total_; }

  /// The calls that went to each of `targets`. Those that the profile does not list share equally
  /// what it does not account for.
  llvm::SmallVector<uint64_t> counts(llvm::ArrayRef<llvm::Function*> targets) const;

  /// Leaves out the `count` calls that went to `target`.
  void remove(const llvm::Function& target, uint64_t count);
  /// Makes this the profile of `call`.
  void attach(llvm::CallBase& call) const;

 private:
  uint64_t total_ = 0;
  llvm::SmallVector<InstrProfValueData, 4> entries_;
};

}  // namespace whittle::plugin
