#include "llvm/versioning_cost.h"

#include "llvm/measured_costs.h"

namespace whittle::plugin {
namespace {

// The limit on growth that docs/llvm.md promises: 1% of the module, or this much in a small one.
constexpr int64_t kMinGrowthBudget = 200;
constexpr int64_t kModuleSizePerGrowth = 100;

bool is_folded(const llvm::Instruction& instruction, const FunctionValues& values) {
  if (llvm::isa<llvm::BranchInst, llvm::SwitchInst>(instruction)) {
    const auto is_taken = [&](unsigned edge) { return values.takes(instruction, edge); };
    return llvm::count_if(llvm::seq(instruction.getNumSuccessors()), is_taken) <= 1;
  }
  return !instruction.mayHaveSideEffects() && values.constant(instruction) != nullptr;
}

/// How likely the function is to be called when its callers are. It is near zero for one that
/// reports errors. A profile tells better, and does so through the counts of the blocks.
double likelihood(llvm::ArrayRef<WeighedCall> calls, Estimates& estimates) {
  double runs = 0;
  for (const WeighedCall& weighed : calls) {
    llvm::BasicBlock& block = *weighed.call->getParent();
    runs += estimates.count(block) ? 1 : estimates.frequency(block);
  }
  return std::min(runs, 1.0);
}

}  // namespace

std::vector<WeighedCall> weigh_calls(llvm::Argument& parameter, ModuleValues& values,
                                     Estimates& estimates) {
  llvm::Function& function = *parameter.getParent();
  std::vector<WeighedCall> calls;
  double total = 0;
  for (llvm::User* user : function.users()) {
    auto* call = llvm::cast<llvm::CallBase>(user);
    const llvm::Value* argument = call->getArgOperand(parameter.getArgNo());
    if (!llvm::isa<llvm::Constant>(argument)) {
      argument = values.of(*call->getFunction()).constant(*argument);
    }
    // Without a profile, every caller is taken to run equally often.
    const std::optional<uint64_t> count = estimates.count(*call->getParent());
    const double runs =
        count ? static_cast<double>(*count) : estimates.frequency(*call->getParent());
    calls.push_back({call, argument, runs});
    total += runs;
  }
  for (WeighedCall& call : calls) {
    call.share = total > 0 ? call.share / total : 1 / static_cast<double>(calls.size());
  }
  return calls;
}

VersioningTally::VersioningTally(llvm::Function& function, const FunctionValues& values,
                                 Estimates& estimates)
    : function_(function), estimates_(estimates) {
  for (llvm::BasicBlock& block : function) {
    if (!values.runs(block)) continue;
    for (llvm::Instruction& instruction : block) {
      if (!is_folded(instruction, values)) entries_.push_back({&instruction});
    }
  }
}

void VersioningTally::add_version(const FunctionValues& version) {
  ++versions_;
  for (Entry& entry : entries_) {
    if (!version.runs(*entry.instruction->getParent())) continue;
    ++entry.reached;
    if (is_folded(*entry.instruction, version)) ++entry.folded;
  }
}

VersioningCost VersioningTally::total(llvm::ArrayRef<WeighedCall> calls) const {
  VersioningCost cost;
  for (const auto& [instruction, reached, folded] : entries_) {
    const int64_t size = estimates_.size(*instruction);
    cost.growth += size * (reached - folded - 1);
    llvm::BasicBlock& block = *instruction->getParent();
    if (folded == 0 || estimates_.must_not_grow(block)) continue;
    // The block's frequency already allows for the versions that do not reach it.
    cost.saving += estimates_.frequency(block) * static_cast<double>(size * folded) /
                   static_cast<double>(reached);
  }
  for (const auto& [call, argument, share] : calls) {
    if (argument != nullptr) continue;
    cost.saving -= share * measured::kDispatchPerVersion * static_cast<double>(versions_);
    // Each further version takes a comparison, a branch, a copy of the call and a jump back.
    cost.growth += (versions_ - 1) * (3 + estimates_.size(*call));
  }
  const double rate =
      estimates_.growth_per_saving(*calls.front().call, estimates_.is_hot(function_));
  cost.profit = cost.saving * likelihood(calls, estimates_) -
                static_cast<double>(std::max<int64_t>(cost.growth, 0)) / rate;
  return cost;
}

int64_t growth_budget(const llvm::Module& module) {
  return std::max(kMinGrowthBudget, module.getInstructionCount() / kModuleSizePerGrowth);
}

}  // namespace whittle::plugin
