#include "llvm/versioning.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "llvm/call_sites.h"
#include "llvm/linkage.h"

namespace whittle::plugin {
namespace {

// The cost model's constants, in instructions. They are estimates, not measurements.
constexpr size_t kMaxVersions = 4;
constexpr size_t kMaxParametersTried = 4;
constexpr unsigned kMaxVersionedSize = 1000;
constexpr int64_t kTripsOfALoop = 8;
constexpr unsigned kMaxLoopDepth = 2;
constexpr int64_t kMinSaving = 8;
constexpr int64_t kGrowthPerSaving = 4;
constexpr int64_t kMinGrowthBudget = 200;
constexpr int64_t kModuleSizePerGrowth = 100;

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
         !function.hasComdat() && !function.getReturnType()->isTokenTy() &&
         is_only_called_directly(function) && llvm::all_of(function.users(), is_plain_call) &&
         function.getInstructionCount() <= kMaxVersionedSize &&
         llvm::none_of(llvm::instructions(function), forbids_copies);
}

bool is_folded(const llvm::Instruction& instruction, const FunctionValues& values) {
  if (llvm::isa<llvm::BranchInst, llvm::SwitchInst>(instruction)) {
    const auto is_taken = [&](unsigned edge) { return values.takes(instruction, edge); };
    return llvm::count_if(llvm::seq(instruction.getNumSuccessors()), is_taken) <= 1;
  }
  return !instruction.mayHaveSideEffects() && values.constant(instruction) != nullptr;
}

/// The instructions that stay after folding.
std::vector<const llvm::Instruction*> remainder(const llvm::Function& function,
                                                const FunctionValues& values) {
  std::vector<const llvm::Instruction*> remaining;
  for (const llvm::BasicBlock& block : function) {
    if (!values.runs(block)) continue;
    for (const llvm::Instruction& instruction : block) {
      if (!is_folded(instruction, values)) remaining.push_back(&instruction);
    }
  }
  return remaining;
}

struct Estimate {
  Versioning plan;
  /// Instructions that a call no longer runs, on average over the versions.
  int64_t saving = 0;
  int64_t growth = 0;

  int64_t profit() const {
    return (saving - kMinSaving) * kGrowthPerSaving - std::max<int64_t>(growth, 0);
  }
};

/// What `dispatch` adds to the calls whose argument is not constant: a freeze, a switch and a phi,
/// and for each version a call and a branch, less the call that was there.
int64_t dispatch_growth(const llvm::Argument& parameter, ModuleValues& values, int64_t versions) {
  int64_t growth = 0;
  for (const llvm::User* user : parameter.getParent()->users()) {
    const auto& call = *llvm::cast<llvm::CallInst>(user);
    const llvm::Value& argument = *call.getArgOperand(parameter.getArgNo());
    if (!llvm::isa<llvm::Constant>(argument) &&
        values.of(*call.getFunction()).constant(argument) == nullptr) {
      growth += 2 * versions + 2;
    }
  }
  return growth;
}

Estimate estimate(llvm::Argument& parameter, ModuleValues& values, const llvm::LoopInfo& loops) {
  llvm::Function& function = *parameter.getParent();
  const std::vector<const llvm::Instruction*> general = remainder(function, values.of(function));
  const auto members =
      llvm::to_vector(values.domain().sets().members(values.of(function).set(parameter)));
  Estimate total{
      .plan = {&parameter},
      .growth = dispatch_growth(parameter, values, std::ssize(members)) - std::ssize(general)};
  for (Domain::Member member : members) {
    const FunctionValues version = values.supposing(parameter, member);
    const llvm::APInt value =
        values.domain().integer(member, parameter.getType()->getIntegerBitWidth());
    total.plan.versions.push_back({llvm::ConstantInt::get(function.getContext(), value),
                                   Folding(function, version, values.domain())});
    for (const llvm::Instruction* instruction : general) {
      if (!version.runs(*instruction->getParent())) continue;
      if (!is_folded(*instruction, version)) {
        ++total.growth;
        continue;
      }
      int64_t runs = 1;
      const unsigned depth = std::min(loops.getLoopDepth(instruction->getParent()), kMaxLoopDepth);
      for (unsigned level = 0; level < depth; ++level) runs *= kTripsOfALoop;
      total.saving += runs;
    }
  }
  total.saving /= std::ssize(members);
  return total;
}

std::optional<Estimate> best_estimate(llvm::Function& function, ModuleValues& values,
                                      llvm::FunctionAnalysisManager& analyses) {
  std::optional<Estimate> best;
  size_t tried = 0;
  for (llvm::Argument& parameter : function.args()) {
    const size_t count = values.domain().sets().members(values.of(function).set(parameter)).size();
    if (!parameter.getType()->isIntegerTy() || count < 2 || count > kMaxVersions) continue;
    if (tried == kMaxParametersTried || (tried == 0 && !can_version(function))) break;
    ++tried;
    Estimate candidate =
        estimate(parameter, values, analyses.getResult<llvm::LoopAnalysis>(function));
    if (!best || candidate.profit() > best->profit()) best = std::move(candidate);
  }
  return best;
}

template <typename Remark>
void report(const Estimate& estimate, const char* name, const char* verdict) {
  using llvm::ore::NV;
  const llvm::Function* function = estimate.plan.parameter->getParent();
  llvm::OptimizationRemarkEmitter(function).emit([&] {
    return Remark(kPassName, name, function)
           << NV("Function", function) << verdict << NV("Versions", estimate.plan.versions.size())
           << " values of argument " << NV("Argument", estimate.plan.parameter->getArgNo() + 1)
           << ": saves " << NV("Saving", estimate.saving) << " instructions a call, adds "
           << NV("Growth", estimate.growth);
  });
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
  for (const auto& [value, folding] : versions) {
    auto* arm = llvm::BasicBlock::Create(call.getContext(), "version", head->getParent(), tail);
    builder.SetInsertPoint(arm);
    auto* copy = llvm::cast<llvm::CallInst>(builder.Insert(call.clone()));
    copy->setCalledFunction(&folding.function());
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
                                      llvm::FunctionAnalysisManager& analyses) {
  int64_t budget = std::max(kMinGrowthBudget, module.getInstructionCount() / kModuleSizePerGrowth);
  std::vector<Versioning> plans;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const std::optional<Estimate> best = best_estimate(function, values, analyses);
    if (!best) continue;
    if (best->profit() < 0 || best->growth > budget) {
      report<llvm::OptimizationRemarkMissed>(*best, "NotVersioned",
                                             " is not worth a version for each of ");
      continue;
    }
    report<llvm::OptimizationRemark>(*best, "Versioned", " gets a version for each of ");
    budget -= std::max<int64_t>(best->growth, 0);
    plans.push_back(best->plan);
  }
  return plans;
}

void make_versions(Versioning& plan) {
  llvm::Function& function = *plan.parameter->getParent();
  for (Versioning::Version& version : plan.versions) {
    llvm::ValueToValueMapTy counterparts;
    llvm::Function* copy = llvm::CloneFunction(&function, counterparts);
    copy->setName(function.getName() + ".version");
    version.folding.move_to(*copy, counterparts);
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
