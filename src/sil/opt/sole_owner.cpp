#include "sil/opt/sole_owner.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "sil/opt/owners/consuming_calls.h"
#include "sil/opt/owners/early_ends.h"
#include "sil/opt/owners/emptier.h"
#include "sil/opt/owners/library.h"
#include "sil/opt/owners/observers.h"
#include "sil/opt/owners/plan.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/inference.h"

namespace whittle::sil {
namespace {

/// Visits each function once, after those that it calls.
class OwnerRemover {
 public:
  OwnerRemover(Module& module, const PassOptions& options)
      : options_(options), witnesses_(module) {}

  const std::vector<owners::Demand>& visit(Function& function) {
    // A longer chain of calls is taken up again from its middle, and cannot exhaust the stack.
    static constexpr int kMaxDepth = 100;
    static const std::vector<owners::Demand> kNone;
    if (depth_ == kMaxDepth || !may_change(function)) return kNone;
    if (demands_.try_emplace(&function).second) {
      ++depth_;
      improve(function);
      --depth_;
    }
    return demands_[&function];
  }

  std::vector<Function*> changed;

 private:
  /// Code that other modules inline may not name what is private here.
  static bool may_change(const Function& function) {
    return is_optimizable(function) && function.linkage != "shared" &&
           !function.has("serialized") && !function.has("serialized_for_package");
  }

  void improve(Function& function) {
    owners::glance_at_old_values_early(function, witnesses_);
    const uint64_t revision = function.revision();
    const std::vector<owners::Mutation> mutations = owners::find_mutations(
        function, [&](Function& callee) -> const auto& { return visit(callee); });
    owners::Places places;
    owners::Effects effects(places, witnesses_);
    owners::Plan plan = owners::plan_releases(effects, mutations);

    for (const owners::Mutation& handover : plan.handovers) owners::pass_copy(handover.use);
    for (const owners::Release& release : plan.releases) {
      for (Value* value : release.values) owners::end_before(value, release.position);
    }
    owners::Emptier emptier(places);
    for (const owners::Release& release : plan.releases) {
      for (const owners::Route& route : release.places)
        emptier.empty(route, release.container, release.position);
    }
    for (const owners::Mutation& handover : plan.handovers) hand_over(handover);
    for (Instruction* instruction : function.instructions()) {
      if (owners::operation_of(*instruction) == owners::Operation::Reduce) accumulate(*instruction);
    }
    demands_[&function] = std::move(plan.demands);
    if (function.revision() != revision) note_change(function);
  }

  void hand_over(const owners::Mutation& mutation) {
    Instruction& call = *mutation.use.user;
    if (!mutation.callee) {
      owners::join_in_place(call);
      return;
    }
    // Another operand may have been handed over already.
    Function& callee = call.direct_callee() ? *call.direct_callee() : *mutation.callee;
    const uint32_t argument = mutation.use.index - 1;
    Function*& consuming = consuming_[{&callee, argument}];
    if (!consuming) {
      consuming = owners::make_consuming(callee, argument);
      adopt(*consuming);
    }
    owners::set_callee(call, *consuming);
  }

  void accumulate(Instruction& reduce) {
    Function* closure = owners::reduced_function(reduce);
    if (!closure ||
        std::ranges::count(visit(*closure), owners::kAccumulator, &owners::Demand::argument) == 0 ||
        !is_released_silently(closure->entry()->arguments()[owners::kAccumulator])) {
      return;
    }
    Function* accumulating = owners::make_accumulating(*closure);
    adopt(*accumulating);
    owners::reduce_in_place(reduce, *accumulating);
  }

  void adopt(Function& clone) {
    visit(clone);
    note_change(clone);
  }

  void note_change(Function& function) {
    infer_types_and_ownership(function);
    options_.checkpoint(function, "sole-owner");
    if (std::ranges::count(changed, &function) == 0) changed.push_back(&function);
  }

  const PassOptions& options_;
  owners::Witnesses witnesses_;
  std::unordered_map<const Function*, std::vector<owners::Demand>> demands_;
  std::map<std::pair<const Function*, uint32_t>, Function*> consuming_;
  int depth_ = 0;
};

}  // namespace

std::vector<Function*> remove_second_owners(Module& module, const PassOptions& options) {
  OwnerRemover remover(module, options);
  for (Function* function : module.functions()) remover.visit(*function);
  return std::move(remover.changed);
}

}  // namespace whittle::sil
