#include "llvm/versioning.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cmath>

#include "llvm/call_sites.h"
#include "llvm/linkage.h"
#include "llvm/versioning_cost.h"

namespace whittle::plugin {
namespace {

// Limits on the time that planning takes: it solves a function once more for each value.
constexpr size_t kMaxVersions = 4;
constexpr size_t kMaxParametersTried = 4;
constexpr unsigned kMaxVersionedSize = 1000;

bool is_plain_call(const llvm::User* user) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
  return call != nullptr && !call->isMustTailCall() && !call->hasOperandBundles() &&
         may_copy(*call) && !call->getFunction()->hasOptNone();
}

/// Inline assembly may define a label, and `llvm.localescape` ties other functions to this one.
bool forbids_copies(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return instruction.getParent()->hasAddressTaken() ||
         (call != nullptr &&
          (call->isInlineAsm() || call->cannotDuplicate() || call->isConvergent() ||
           call->getIntrinsicID() == llvm::Intrinsic::localescape));
}

bool can_version(const llvm::Function& function) {
  return is_private(function) && !function.hasOptNone() && !function.hasOptSize() &&
         !function.use_empty() && !function.hasComdat() && !function.getReturnType()->isTokenTy() &&
         is_only_called_directly(function) && llvm::all_of(function.users(), is_plain_call) &&
         function.getInstructionCount() <= kMaxVersionedSize &&
         llvm::none_of(llvm::instructions(function), forbids_copies);
}

/// An undefined bit, as beside a bit-field, is free to be what its set says only while nothing
/// looks at it. The choice among the versions looks at all bits.
bool has_only_defined_bits(const llvm::Argument& parameter) {
  const auto is_defined = [](const llvm::Value* value) {
    return llvm::isGuaranteedNotToBeUndef(value);
  };
  return is_defined(&parameter) ||
         llvm::all_of(parameter.getParent()->users(), [&](const llvm::User* call) {
           const llvm::Value* argument = call->getOperand(parameter.getArgNo());
           const auto* choice = llvm::dyn_cast<llvm::SelectInst>(argument);
           return choice != nullptr
                      ? is_defined(choice->getTrueValue()) && is_defined(choice->getFalseValue())
                      : is_defined(argument);
         });
}

struct Proposal {
  Versioning plan;
  VersioningCost cost;
};

/// The share of the function's calls that goes to each version. A call whose argument is not
/// constant is taken to choose each equally often.
void share_calls(Versioning& plan, llvm::ArrayRef<WeighedCall> calls) {
  const auto count = static_cast<double>(plan.versions.size());
  for (Versioning::Version& version : plan.versions) {
    for (const WeighedCall& call : calls) {
      if (call.argument == nullptr) version.share += call.share / count;
      if (call.argument == version.value) version.share += call.share;
    }
  }
}

Proposal propose(llvm::Argument& parameter, ModuleValues& values, Estimates& estimates,
                 const PromotionCosts& promotion_costs) {
  llvm::Function& function = *parameter.getParent();
  const std::vector<WeighedCall> calls = weigh_calls(parameter, values, estimates);
  VersioningTally tally(function, values.of(function), estimates);
  Versioning plan{&parameter};
  const auto members =
      llvm::to_vector(values.domain().sets().members(values.of(function).set(parameter)));
  for (Domain::Member member : members) {
    const FunctionValues version = values.supposing(parameter, member);
    const llvm::APInt value =
        values.domain().integer(member, parameter.getType()->getIntegerBitWidth());
    plan.versions.push_back({llvm::ConstantInt::get(function.getContext(), value),
                             Folding(function, version, promotion_costs)});
    tally.add_version(version);
  }
  share_calls(plan, calls);
  return {std::move(plan), tally.total(calls)};
}

std::optional<Proposal> best_proposal(llvm::Function& function, ModuleValues& values,
                                      Estimates& estimates, const PromotionCosts& promotion_costs) {
  std::optional<Proposal> best;
  size_t tried = 0;
  for (llvm::Argument& parameter : function.args()) {
    const size_t count = values.domain().sets().members(values.of(function).set(parameter)).size();
    if (!parameter.getType()->isIntegerTy() || count < 2 || count > kMaxVersions) continue;
    if (tried == kMaxParametersTried || (tried == 0 && !can_version(function))) break;
    ++tried;
    if (!has_only_defined_bits(parameter)) continue;
    Proposal proposal = propose(parameter, values, estimates, promotion_costs);
    if (!best || proposal.cost.profit > best->cost.profit) best = std::move(proposal);
  }
  return best;
}

template <typename Remark>
void report(const Proposal& proposal, const char* name, const char* verdict) {
  using llvm::ore::NV;
  const llvm::Function* function = proposal.plan.parameter->getParent();
  llvm::OptimizationRemarkEmitter(function).emit([&] {
    return Remark(kPassName, name, function)
           << NV("Function", function) << verdict << NV("Versions", proposal.plan.versions.size())
           << " values of argument " << NV("Argument", proposal.plan.parameter->getArgNo() + 1)
           << ": saves " << NV("Saving", std::llround(proposal.cost.saving))
           << " instructions a call, adds " << NV("Growth", proposal.cost.growth);
  });
}

/// Leaves `copy` its share of the counts that it has from the function.
void scale_profile(llvm::Function& copy, double share) {
  const std::optional<llvm::Function::ProfileCount> entries = copy.getEntryCount();
  if (!entries || entries->getCount() == 0) return;
  const uint64_t count = std::llround(static_cast<double>(entries->getCount()) * share);
  copy.setEntryCount(count);
  for (llvm::Instruction& instruction : llvm::instructions(copy)) {
    if (llvm::isa<llvm::CallBase>(instruction)) {
      llvm::scaleProfData(instruction, count, entries->getCount());
    }
  }
}

/// Makes `call` choose among the versions. Passing poison is allowed but branching on it is not.
void dispatch(llvm::CallInst& call, const Versioning& plan) {
  const std::vector<Versioning::Version>& versions = plan.versions;
  llvm::Value* argument = call.getArgOperand(plan.parameter->getArgNo());
  if (llvm::isa<llvm::Constant>(argument)) {
    const auto match = std::ranges::find(versions.begin(), versions.end() - 1, argument,
                                         &Versioning::Version::value);
    call.setCalledFunction(&match->folding.function());
    return;
  }
  prepare_to_split(call);
  llvm::BasicBlock* head = call.getParent();
  llvm::BasicBlock* tail = head->splitBasicBlock(&call, "version.join");
  head->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(head);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::SwitchInst* choice = builder.CreateSwitch(builder.CreateFreeze(argument), tail);
  llvm::PHINode* result = nullptr;
  if (!call.use_empty()) {
    result = llvm::PHINode::Create(call.getType(), versions.size(), call.getName(), tail->begin());
    call.replaceAllUsesWith(result);
  }
  for (const auto& [value, folding, share] : versions) {
    auto* arm = llvm::BasicBlock::Create(call.getContext(), "version", head->getParent(), tail);
    builder.SetInsertPoint(arm);
    auto* copy = llvm::cast<llvm::CallInst>(builder.Insert(call.clone()));
    copy->setCalledFunction(&folding.function());
    llvm::scaleProfData(*copy, 1, versions.size());
    builder.CreateBr(tail);
    if (result != nullptr) result->addIncoming(copy, arm);
    if (value == versions.back().value) {
      choice->setDefaultDest(arm);
    } else {
      choice->addCase(value, arm);
    }
  }
  call.eraseFromParent();
}

}  // namespace

std::vector<Versioning> plan_versions(llvm::Module& module, ModuleValues& values,
                                      Estimates& estimates, const PromotionCosts& promotion_costs) {
  std::vector<Proposal> proposals;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    if (auto best = best_proposal(function, values, estimates, promotion_costs)) {
      proposals.push_back(std::move(*best));
    }
  }
  llvm::stable_sort(proposals, [](const Proposal& a, const Proposal& b) {
    return a.cost.profit > b.cost.profit;
  });
  int64_t budget = growth_budget(module);
  std::vector<Versioning> plans;
  for (Proposal& proposal : proposals) {
    if (proposal.cost.profit <= 0 || proposal.cost.growth > budget) {
      report<llvm::OptimizationRemarkMissed>(proposal, "NotVersioned",
                                             " is not worth a version for each of ");
      continue;
    }
    report<llvm::OptimizationRemark>(proposal, "Versioned", " gets a version for each of ");
    budget -= std::max<int64_t>(proposal.cost.growth, 0);
    plans.push_back(std::move(proposal.plan));
  }
  return plans;
}

void make_versions(Versioning& plan) {
  llvm::Function& function = *plan.parameter->getParent();
  for (Versioning::Version& version : plan.versions) {
    llvm::ValueToValueMapTy counterparts;
    llvm::Function* copy = llvm::CloneFunction(&function, counterparts);
    copy->setName(function.getName() + ".version");
    scale_profile(*copy, version.share);
    version.folding.move_to(*copy, counterparts);
    version.folding.report();
    version.folding.apply();
  }
}

void call_versions(const Versioning& plan, llvm::FunctionAnalysisManager& analyses) {
  llvm::Function& function = *plan.parameter->getParent();
  analyses.clear(function, function.getName());
  function.dropAllReferences();
  while (!function.use_empty()) {
    auto& call = *llvm::cast<llvm::CallInst>(function.user_back());
    analyses.invalidate(*call.getFunction(), llvm::PreservedAnalyses::none());
    dispatch(call, plan);
  }
  function.eraseFromParent();
}

}  // namespace whittle::plugin
