#include "llvm/promotion.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>

#include "llvm/call_profile.h"
#include "llvm/call_sites.h"

namespace whittle::plugin {
namespace {

/// Metadata on a fallback call, so that a later run does not put the same comparisons before it.
constexpr const char* kFallbackMark = "whittle.fallback";

llvm::MDNode* branch_weights(const llvm::CallBase& call, uint64_t taken, uint64_t not_taken) {
  return llvm::MDBuilder(call.getContext())
      .createBranchWeights(llvm::fitWeights({taken, not_taken}));
}

/// A sample profile tells the inliner of a hot call only in this way.
void set_call_count(llvm::CallBase& call, uint64_t count) {
  if (llvm::isa<llvm::CallInst>(call)) {
    llvm::setFittedBranchWeights(call, {count}, /*IsExpected=*/false);
  }
}

}  // namespace

bool is_allowed(const Promotion& promotion) {
  const llvm::CallBase& call = *promotion.call;
  const bool branches = promotion.may_be_twin || promotion.targets.size() > 1;
  // Other bundles, such as those of pointer authentication, belong to the indirect call.
  return !call.hasOperandBundlesOtherThan({llvm::LLVMContext::OB_funclet}) &&
         !call.getFunction()->nullPointerIsDefined() &&
         (!branches || (may_copy(call) && !call.hasMetadata(kFallbackMark))) &&
         llvm::all_of(promotion.targets,
                      [&](llvm::Function* target) { return may_name(call, *target); });
}

void promote(const Promotion& promotion) {
  llvm::CallBase& call = *promotion.call;
  CallProfile profile(call);
  const bool has_profile = profile.total() > 0;
  const llvm::SmallVector<uint64_t> counts = profile.counts(promotion.targets);
  ensure_location(call);
  if (promotion.comparisons() > 0) prepare_to_split(call);
  for (size_t i = 0; i < promotion.comparisons(); ++i) {
    profile.remove(*promotion.targets[i], counts[i]);
    llvm::MDNode* weights =
        has_profile ? branch_weights(call, counts[i], profile.total()) : nullptr;
    llvm::CallBase& direct = llvm::promoteCallWithIfThenElse(call, promotion.targets[i], weights);
    if (has_profile) set_call_count(direct, counts[i]);
  }
  if (promotion.has_fallback()) {
    if (has_profile) profile.attach(call);
    call.setMetadata(kFallbackMark, llvm::MDNode::get(call.getContext(), {}));
  } else {
    llvm::promoteCall(call, promotion.targets.back());
    if (has_profile) set_call_count(call, profile.total());
  }
}

}  // namespace whittle::plugin
