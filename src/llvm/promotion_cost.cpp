#include "llvm/promotion_cost.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "llvm/call_profile.h"
#include "llvm/measured_costs.h"

namespace whittle::plugin {
namespace {

struct Candidate {
  llvm::Function* target;
  /// Of all runs of the call.
  double share;
  /// What one run saves by calling the target directly.
  double saving;
};

/// Whether a branch on the select's condition can take the place of the select.
bool is_chosen_by_select(const llvm::CallBase& call) {
  const auto* select = llvm::dyn_cast<llvm::SelectInst>(call.getCalledOperand());
  return select != nullptr && select->hasOneUse() && select->getParent() == call.getParent() &&
         llvm::isa<llvm::Function>(select->getTrueValue()) &&
         llvm::isa<llvm::Function>(select->getFalseValue());
}

bool is_result_tested(const llvm::CallBase& call) {
  return llvm::any_of(call.users(), [](const llvm::User* user) {
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(user);
    return llvm::isa<llvm::BranchInst, llvm::SwitchInst>(user) ||
           (comparison != nullptr &&
            llvm::any_of(comparison->operand_values(), llvm::IsaPred<llvm::Constant>));
  });
}

bool returns_one_constant(const llvm::Function& target) {
  llvm::SmallPtrSet<const llvm::Value*, 2> results;
  for (const llvm::BasicBlock& block : target) {
    if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator())) {
      results.insert(exit->getReturnValue());
    }
  }
  return target.hasExactDefinition() && results.size() == 1 &&
         llvm::isa<llvm::Constant>(*results.begin());
}

bool makes_calls(const llvm::Function& target) {
  return llvm::any_of(llvm::instructions(target), [](const llvm::Instruction& instruction) {
    return llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction);
  });
}

double leaf_saving(const llvm::CallBase& call) {
  return measured::kInlinedCall + measured::kInlinedArgument * call.arg_size();
}

/// The instructions that a run of the call saves on average, which may be negative.
double profit(const Promotion& promotion, llvm::ArrayRef<Candidate> candidates) {
  double saving = 0;
  double comparisons = 0;
  for (const auto [place, candidate] : llvm::enumerate(candidates)) {
    if (place < promotion.direct_calls) saving += candidate.share * candidate.saving;
    comparisons +=
        candidate.share * static_cast<double>(std::min(place + 1, promotion.comparisons()));
  }
  const bool replaces_select = !promotion.has_fallback() && is_chosen_by_select(*promotion.call);
  return saving -
         (replaces_select ? measured::kChainOnSelect : comparisons * measured::kComparison);
}

/// Sorts the candidates. Gives the number of direct calls that saves most, or zero if none saves.
size_t best_length(Promotion trial, llvm::MutableArrayRef<Candidate> candidates, size_t shortest) {
  llvm::stable_sort(candidates, [](const Candidate& a, const Candidate& b) {
    return std::tie(a.share, a.saving) > std::tie(b.share, b.saving);
  });
  size_t best = 0;
  double best_profit = 0;
  for (size_t length = shortest; length <= candidates.size(); ++length) {
    trial.direct_calls = length;
    // A fallback for one target is no better than a direct call of it.
    if (length + 1 == candidates.size() && !trial.may_be_twin) continue;
    if (const double trial_profit = profit(trial, candidates); trial_profit > best_profit) {
      best = length;
      best_profit = trial_profit;
    }
  }
  return best;
}

}  // namespace

double PromotionCosts::saving(llvm::CallBase& call, llvm::Function& target) const {
  double total = 0;
  if (is_result_tested(call) && returns_one_constant(target)) total += measured::kKnownResult;
  if (estimates_.would_inline(call, target)) {
    // A target that makes calls may save no more than a wrapper: it may end in a jump, or grow too
    // large once its own callees are inlined.
    total += makes_calls(target) ? measured::kInlinedWrapper : leaf_saving(call);
  }
  return total;
}

void PromotionCosts::choose(Promotion& promotion) const {
  llvm::CallBase& call = *promotion.call;
  const size_t all = promotion.targets.size();
  promotion.direct_calls = all;
  if (promotion.comparisons() == 0) return;
  if (estimates_.must_not_grow(*call.getParent())) {
    promotion.direct_calls = 0;
    return;
  }
  if (always_promotes_) return;

  const CallProfile profile(call);
  llvm::SmallVector<Candidate> candidates;
  for (const auto [target, count] :
       llvm::zip(promotion.targets, profile.counts(promotion.targets))) {
    const double share = profile.total() > 0
                             ? static_cast<double>(count) / static_cast<double>(profile.total())
                             : 1 / static_cast<double>(all);
    candidates.push_back({target, share, leaf_saving(call) + measured::kKnownResult});
  }
  // Without a profile, a chain that leaves targets out would bet on the others.
  const size_t shortest = profile.total() > 0 ? 1 : all;
  // Asking the inliner takes time, so first see whether the greatest savings would be enough.
  promotion.direct_calls = best_length(promotion, candidates, shortest);
  if (promotion.direct_calls == 0) return;
  for (Candidate& candidate : candidates) candidate.saving = saving(call, *candidate.target);
  promotion.direct_calls = best_length(promotion, candidates, shortest);
  for (auto [target, candidate] : llvm::zip(promotion.targets, candidates)) {
    target = candidate.target;
  }
}

}  // namespace whittle::plugin
