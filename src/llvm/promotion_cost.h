#pragma once

#include "llvm/estimates.h"
#include "llvm/promotion.h"

namespace whittle::plugin {

/// The cost model of promotion: a chain is made only if the call then runs fewer instructions.
///
/// A direct call costs as much as an indirect one, so comparisons have to be paid for by inlining
/// or by a known result. The value profile weighs the targets; without one, all are equally likely.
class PromotionCosts {
 public:
  PromotionCosts(Estimates& estimates, bool always_promotes)
      : estimates_(estimates), always_promotes_(always_promotes) {}

  /// Orders the targets and sets `direct_calls`, which is zero if the call is best left alone.
  void choose(Promotion& promotion) const;

 private:
  double saving(llvm::CallBase& call, llvm::Function& target) const;

  Estimates& estimates_;
  bool always_promotes_;
};

}  // namespace whittle::plugin
