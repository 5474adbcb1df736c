#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IntrinsicInst.h>

#include <span>
#include <variant>
#include <vector>

#include "llvm/lattice.h"
#include "llvm/memory/effects.h"

namespace whittle::plugin {

/// Each defined function's index in the FlowProgram.
using FunctionIndices = llvm::DenseMap<const llvm::Function*, uint32_t>;

/// What LLVM's operations mean for the solver: the lattice, and the memory that the steps share.
class Domain : public Lattice {
 public:
  // The custom operations.
  /// Operands: two pointers.
  struct ComparePointers {
    bool is_equality;
  };
  /// Operands: the integer arguments of an intrinsic that LLVM can fold.
  struct FoldIntrinsic {
    llvm::IntrinsicInst* call;
  };
  struct IndirectCall {
    llvm::CallBase* call;
  };
  using Custom = std::variant<ComparePointers, FoldIntrinsic, IndirectCall>;

  Domain(const llvm::Module& module, llvm::FunctionAnalysisManager& analyses, uint32_t threshold,
         const FunctionIndices& functions);

  core::Operation custom(Custom operation);
  core::Operation effect(Effect effect);
  Memory& memory() { return memory_; }

  // The StatefulDomain.
  ValueSet evaluate(core::Operation operation, std::span<const ValueSet> operands);
  ValueSet narrow(core::Operation operation, std::span<const ValueSet> operands, uint32_t position,
                  ValueSet result);
  void resolve(core::Operation site, ValueSet callee, core::Callees& callees);
  ValueSet perform(core::Operation operation, std::span<const ValueSet> operands,
                   std::vector<uint32_t>& watched);
  void settle(core::StateChanges& changes);
  static bool is_undefined(ValueSet set) { return set == kUndefined; }

 private:
  using Members = llvm::SmallVector<Member, core::ValueSets::kDefaultThreshold>;

  std::optional<bool> are_equal(const Address& left, const Address& right);
  ValueSet compare(ComparePointers operation, llvm::ArrayRef<Member> left, ValueSet right);
  ValueSet fold(llvm::IntrinsicInst& call, std::span<const ValueSet> operands);

  const FunctionIndices& functions_;
  Memory memory_;
  IndexRanges ranges_;
  std::vector<Custom> customs_;
  std::deque<Effect> effects_;
};

}  // namespace whittle::plugin
