#pragma once

#include <llvm/IR/PassManager.h>

#include <vector>

#include "llvm/folding.h"
#include "llvm/module_values.h"

namespace whittle::plugin {

/// Replaces a private function with one version for each value that a parameter can have.
///
///   %m in {0, 2}:  call @f(%m)   =>   %m == 0 ? call @f.version(0) : call @f.version.1(2)
///
/// Every call is known and passes one of the values. versioning_cost.h has the cost model.
struct Versioning {
  struct Version {
    llvm::ConstantInt* value;
    Folding folding;
    /// Of the function's calls.
    double share = 0;
  };

  llvm::Argument* parameter;
  std::vector<Version> versions;
};

/// Only reads the module, but makes `values` less precise.
std::vector<Versioning> plan_versions(llvm::Module& module, ModuleValues& values,
                                      Estimates& estimates, const PromotionCosts& promotion_costs);

/// Makes and folds the versions. The function must still be as it was when it was planned.
void make_versions(Versioning& plan);

/// Sends every call to a version, and erases the function.
void call_versions(const Versioning& plan, llvm::FunctionAnalysisManager& analyses);

}  // namespace whittle::plugin
