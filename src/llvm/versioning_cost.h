#pragma once

// The cost model of versioning. Versions pay if the instructions that a call saves are worth the
// growth, at the rate at which LLVM's inliner trades the two.

#include <vector>

#include "llvm/estimates.h"
#include "llvm/module_values.h"

namespace whittle::plugin {

/// A call of the function that may get versions.
struct WeighedCall {
  llvm::CallBase* call;
  /// Null if the call has to choose among the versions.
  const llvm::Value* argument;
  /// Of all the times that the function is called.
  double share;
};

/// All uses of `parameter`'s function are direct calls.
std::vector<WeighedCall> weigh_calls(llvm::Argument& parameter, ModuleValues& values,
                                     Estimates& estimates);

/// In machine instructions.
struct VersioningCost {
  /// What a call no longer runs, on average, less the choice among the versions.
  double saving = 0;
  int64_t growth = 0;
  /// Positive if versions pay.
  double profit = 0;
};

/// Adds up what folds in the versions of one function, but not in the function itself.
class VersioningTally {
 public:
  VersioningTally(llvm::Function& function, const FunctionValues& values, Estimates& estimates);

  void add_version(const FunctionValues& version);
  VersioningCost total(llvm::ArrayRef<WeighedCall> calls) const;

 private:
  /// An instruction that stays in the function, and the number of versions that reach and fold it.
  struct Entry {
    llvm::Instruction* instruction;
    int64_t reached = 0;
    int64_t folded = 0;
  };

  llvm::Function& function_;
  Estimates& estimates_;
  std::vector<Entry> entries_;
  int64_t versions_ = 0;
};

/// The most that one run of the pass may add to `module` in versions.
int64_t growth_budget(const llvm::Module& module);

}  // namespace whittle::plugin
