#pragma once

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <vector>

#include "llvm/module_values.h"

namespace whittle::plugin {

/// Applies the value sets to one function.
///
///   %x in {1, 3}:    icmp eq %x, 2            =>   false
///                    switch %x [1, 2, 3]      =>   switch %x [1, 3], with no default
///   %f in {@a, @b}:  call %f()                =>   %f == @a ? call @a() : call @b()
///
/// Where `%f` may be a twin of a target, it may equal none of them. Then the last target is
/// compared too, and the indirect call stays as the fallback.
///
/// Each change is safe by itself, since the sets hold in every run. Nothing is taken from a callee
/// or an argument list, so code that is left alone keeps its meaning.
class Folding {
 public:
  /// Only reads, so that every function can be planned before any changes.
  Folding(llvm::Function& function, const FunctionValues& values, Domain& domain);

  /// Makes this a plan for a copy of the function.
  void move_to(llvm::Function& copy, const llvm::ValueToValueMapTy& counterparts);

  llvm::Function& function() const { return *function_; }
  bool is_empty() const { return constants_.empty() && !changes_control_flow(); }
  bool changes_control_flow() const { return !prunings_.empty() || !promotions_.empty(); }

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
  struct Promotion {
    llvm::CallBase* call;
    llvm::SmallVector<llvm::Function*, 4> targets;
    bool needs_fallback = false;
  };

  void plan_constant(llvm::Value& value, const FunctionValues& values);
  void plan_pruning(llvm::Instruction& terminator, const FunctionValues& values);
  void plan_promotion(llvm::CallBase& call, ValueSet callees, Domain& domain);
  void report() const;

  llvm::Function* function_;
  std::vector<Constant> constants_;
  std::vector<Pruning> prunings_;
  std::vector<Promotion> promotions_;
};

}  // namespace whittle::plugin
