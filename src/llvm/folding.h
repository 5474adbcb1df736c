#pragma once

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <vector>

#include "llvm/module_values.h"
#include "llvm/promotion_cost.h"

namespace whittle::plugin {

/// Applies the value sets to one function.
///
///   %x in {1, 3}:    icmp eq %x, 2            =>   false
///                    switch %x [1, 2, 3]      =>   switch %x [1, 3], with no default
///   %f in {@a}:      call %f()                =>   call @a(), as promotion.h describes
///
/// Each change is safe by itself, since the sets hold in every run. Nothing is taken from a callee
/// or an argument list, so code that is left alone keeps its meaning.
class Folding {
 public:
  /// Only reads, so that every function can be planned before any changes.
  Folding(llvm::Function& function, const FunctionValues& values, const PromotionCosts& costs);

  /// Makes this a plan for a copy of the function.
  void move_to(llvm::Function& copy, const llvm::ValueToValueMapTy& counterparts);

  llvm::Function& function() const { return *function_; }
  bool is_empty() const { return constants_.empty() && !changes_control_flow(); }
  bool changes_control_flow() const { return !prunings_.empty() || !promotions_.empty(); }

  /// Emits the remarks. It comes before `apply`.
  void report() const;
  void apply() const;

 private:
  struct Constant {
    llvm::Value* value;
    llvm::ConstantInt* constant;
  };
  struct Pruning {
    llvm::Instruction* terminator;
    /// By successor.
    llvm::SmallBitVector is_taken;
  };

  void plan_constant(llvm::Value& value, const FunctionValues& values);
  void plan_pruning(llvm::Instruction& terminator, const FunctionValues& values);
  void plan_promotion(Promotion promotion, const PromotionCosts& costs);

  llvm::Function* function_;
  std::vector<Constant> constants_;
  std::vector<Pruning> prunings_;
  std::vector<Promotion> promotions_;
  /// Calls whose targets are known, but not worth a chain.
  std::vector<Promotion> declined_;
};

}  // namespace whittle::plugin
