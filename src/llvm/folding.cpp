#include "llvm/folding.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace whittle::plugin {
namespace {

constexpr unsigned kDefaultSuccessor = 0;

void prune_switch(llvm::SwitchInst& choice, const llvm::SmallBitVector& is_taken) {
  llvm::BasicBlock* block = choice.getParent();
  llvm::SwitchInstProfUpdateWrapper weighted(choice);
  // Removing a case moves the last one into its place, so go backward.
  for (unsigned successor = is_taken.size() - 1; successor > kDefaultSuccessor; --successor) {
    if (is_taken[successor]) continue;
    choice.getSuccessor(successor)->removePredecessor(block, /*KeepOneInputPHIs=*/true);
    weighted.removeCase(llvm::SwitchInst::CaseIt::fromSuccessorIndex(&choice, successor));
  }
  if (is_taken[kDefaultSuccessor] || choice.defaultDestUnreachable()) return;
  llvm::LLVMContext& context = choice.getContext();
  auto* never = llvm::BasicBlock::Create(context, "default.unreachable", block->getParent());
  new llvm::UnreachableInst(context, never);
  choice.getDefaultDest()->removePredecessor(block, /*KeepOneInputPHIs=*/true);
  choice.setDefaultDest(never);
  weighted.setSuccessorWeight(kDefaultSuccessor, 0);
}

void prune(llvm::Instruction& terminator, const llvm::SmallBitVector& is_taken) {
  if (is_taken.none()) {
    llvm::changeToUnreachable(&terminator);
    return;
  }
  if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    prune_switch(*choice, is_taken);
  } else {
    llvm::cast<llvm::BranchInst>(terminator)
        .setCondition(llvm::ConstantInt::getBool(terminator.getContext(), is_taken[0]));
  }
  llvm::ConstantFoldTerminator(terminator.getParent());
}

template <typename Remark>
Remark with_targets(Remark remark, const Promotion& promotion) {
  remark << "indirect call can only go to ";
  llvm::interleave(
      promotion.targets, [&](llvm::Function* target) { remark << llvm::ore::NV("Callee", target); },
      [&] { remark << " or "; });
  if (promotion.may_be_twin) remark << ", perhaps at another address";
  return remark;
}

}  // namespace

Folding::Folding(llvm::Function& function, const FunctionValues& values,
                 const PromotionCosts& costs)
    : function_(&function) {
  if (function.hasOptNone() || !values.runs(function.getEntryBlock())) return;
  for (llvm::Argument& argument : function.args()) plan_constant(argument, values);
  for (llvm::BasicBlock& block : function) {
    if (!values.runs(block)) continue;
    for (llvm::Instruction& instruction : block) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      // The `ret` after a musttail call must return that very call.
      if (call == nullptr || !call->isMustTailCall()) plan_constant(instruction, values);
      if (call != nullptr && call->isIndirectCall()) {
        const CallTargets targets = values.targets(*call);
        plan_promotion(
            {.call = call, .targets = targets.functions, .may_be_twin = targets.may_be_twin},
            costs);
      }
    }
    plan_pruning(*block.getTerminator(), values);
  }
}

void Folding::plan_constant(llvm::Value& value, const FunctionValues& values) {
  if (value.use_empty()) return;
  if (llvm::ConstantInt* constant = values.constant(value))
    constants_.push_back({&value, constant});
}

void Folding::plan_pruning(llvm::Instruction& terminator, const FunctionValues& values) {
  llvm::SmallBitVector is_taken(terminator.getNumSuccessors());
  for (unsigned i = 0; i < is_taken.size(); ++i) is_taken[i] = values.takes(terminator, i);
  const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator);
  const bool lacks_default =
      choice != nullptr && !is_taken[kDefaultSuccessor] && choice->defaultDestUnreachable();
  if (is_taken.count() + (lacks_default ? 1 : 0) < is_taken.size()) {
    prunings_.push_back({&terminator, std::move(is_taken)});
  }
}

void Folding::plan_promotion(Promotion promotion, const PromotionCosts& costs) {
  if (promotion.targets.empty() || !is_allowed(promotion)) return;
  costs.choose(promotion);
  (promotion.direct_calls > 0 ? promotions_ : declined_).push_back(std::move(promotion));
}

void Folding::move_to(llvm::Function& copy, const llvm::ValueToValueMapTy& counterparts) {
  const auto move = [&]<typename T>(T*& value) {
    value = llvm::cast<T>(counterparts.lookup(value));
  };
  function_ = &copy;
  for (Constant& constant : constants_) move(constant.value);
  for (Pruning& pruning : prunings_) move(pruning.terminator);
  for (Promotion& promotion : promotions_) move(promotion.call);
  for (Promotion& promotion : declined_) move(promotion.call);
}

void Folding::report() const {
  using llvm::ore::NV;
  if (!llvm::OptimizationRemarkEmitter::allowExtraAnalysis(*function_, kPassName)) return;
  llvm::OptimizationRemarkEmitter remarks(function_);
  for (const auto& [value, constant] : constants_) {
    const auto* place = llvm::dyn_cast<llvm::Instruction>(value);
    auto remark = place != nullptr ? llvm::OptimizationRemark(kPassName, "Folded", place)
                                   : llvm::OptimizationRemark(kPassName, "Folded", function_);
    remarks.emit(remark << (place != nullptr ? place->getOpcodeName() : "argument") << " is always "
                        << NV("Constant", constant));
  }
  for (const auto& [terminator, is_taken] : prunings_) {
    remarks.emit(llvm::OptimizationRemark(kPassName, "Pruned", terminator)
                 << terminator->getOpcodeName() << " never takes "
                 << NV("DeadEdges", is_taken.size() - is_taken.count()) << " of its "
                 << NV("Edges", is_taken.size()) << " edges");
  }
  for (const Promotion& promotion : promotions_) {
    auto remark =
        with_targets(llvm::OptimizationRemark(kPassName, "Promoted", promotion.call), promotion);
    if (promotion.direct_calls < promotion.targets.size()) {
      remark << "; it stays for all but the first " << NV("DirectCalls", promotion.direct_calls);
    }
    remarks.emit(remark);
  }
  for (const Promotion& promotion : declined_) {
    const llvm::OptimizationRemarkMissed remark(kPassName, "NotPromoted", promotion.call);
    remarks.emit(with_targets(remark, promotion) << ", but comparing would not pay");
  }
}

void Folding::apply() const {
  llvm::SmallVector<llvm::WeakTrackingVH> unused;
  for (const auto& [value, constant] : constants_) {
    value->replaceAllUsesWith(constant);
    if (llvm::isa<llvm::Instruction>(value)) unused.emplace_back(value);
  }
  // Splitting a block moves all that follows the call, so start with the last.
  for (const Promotion& promotion : llvm::reverse(promotions_)) {
    unused.emplace_back(promotion.call->getCalledOperand());
    promote(promotion);
  }
  for (const auto& [terminator, is_taken] : prunings_) prune(*terminator, is_taken);
  if (!prunings_.empty()) llvm::EliminateUnreachableBlocks(*function_);
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

}  // namespace whittle::plugin
