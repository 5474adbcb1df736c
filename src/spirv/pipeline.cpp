#include "spirv/pipeline.h"

#include "spirv/analysis/pointers.h"
#include "spirv/simplify/promote.h"
#include "spirv/simplify/promote_graph.h"
#include "spirv/simplify/simplify.h"
#include "spirv/transforms/convert_ifs.h"
#include "spirv/transforms/dead_code.h"
#include "spirv/transforms/dead_globals.h"
#include "spirv/transforms/inline.h"
#include "spirv/transforms/localize_handles.h"
#include "spirv/transforms/logical_copies.h"
#include "spirv/transforms/loops/unroll.h"
#include "spirv/transforms/merge_ifs.h"
#include "spirv/transforms/merge_phis.h"
#include "spirv/transforms/narrow_loads.h"
#include "spirv/transforms/privates.h"
#include "spirv/transforms/propagate_copies.h"
#include "spirv/transforms/propagate_values.h"
#include "spirv/transforms/scopes.h"
#include "spirv/transforms/split_aggregates.h"
#include "spirv/transforms/texel_offsets.h"
#include "spirv/transforms/unread_globals.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxRounds = 8;
constexpr uint32_t kMaxLegalizingRounds = 32;

class Pipeline {
 public:
  explicit Pipeline(Context& context)
      : context_(context), module_(context.module), simplifier_(context), dead_code_(context) {}

  void run() {
    context_.trace("read");
    pin_volatile_accesses(context_);
    if (context_.is_on(Transform::Inline) && module_.functions.size() > 1) {
      inline_calls(context_, [this](Function& function) { return optimize(function); });
      context_.trace(name(Transform::Inline));
    }
    if (context_.is_on(Transform::LocalizePrivates)) {
      localize_privates(context_);
      context_.trace(name(Transform::LocalizePrivates));
    }
    if (context_.is_on(Transform::RemoveDeadCode)) remove_unread_stores(context_);
    for (Function& function : module_.functions) {
      if (!module_.is_empty(function.body)) finish(function, solve(function, optimize(function)));
    }
    if (context_.is_on(Transform::RemoveDeadGlobals)) {
      remove_dead_globals(context_);
      context_.trace(name(Transform::RemoveDeadGlobals));
    }
  }

 private:
  /// Runs `pass` if it is on and has something to look at. Returns whether it changed anything.
  template <typename Pass>
  bool apply(Transform transform, bool has_work, const Pass& pass, Function& function,
             const auto&... census) {
    if (!has_work || !context_.is_on(transform) || !pass(context_, function, census...))
      return false;
    context_.trace(name(transform), function);
    return true;
  }

  Census optimize(Function& function) {
    const uint32_t rounds = context_.goal == Goal::Legalize ? kMaxLegalizingRounds : kMaxRounds;
    apply(Transform::SplitAggregates, true, split_aggregates, function);
    for (uint32_t round = 1;; ++round) {
      apply(Transform::Promote, function.is_graph, promote_in_graph, function);
      bool has_more = simplifier_.run(function);
      context_.trace("simplify", function);
      Census census = dead_code_.run(function);
      context_.trace(name(Transform::RemoveDeadCode), function);
      if (round == rounds) return census;
      has_more |= dead_code_.changed_lanes();
      if (!reshape(function, census) && !has_more) return census;
    }
  }

  /// The transforms that leave work for another round.
  bool reshape(Function& function, const Census& census) {
    using enum Transform;
    const bool has_variables = !module_.is_empty(function.variables);
    bool changed = apply(PropagateCopies, has_variables, propagate_copies, function) ||
                   apply(SplitAggregates, has_variables, split_aggregates, function);
    changed |= apply(ConvertIfs, census.phis > 0, convert_ifs, function, census);
    changed |= apply(MergeIfs, true, merge_ifs, function, census);
    changed |= apply(Unroll, true, unroll_loops, function, census);
    changed |= apply(StructureScopes, census.scopes > 0, structure_scopes, function);
    return changed;
  }

  /// The optimistic analyses, which run once, on code that the rounds have already made small.
  Census solve(Function& function, const Census& census) {
    if (function.is_graph) return census;
    bool changed = apply(Transform::MergePhis, census.loop_phis > 1, merge_phis, function, census);
    changed |= apply(Transform::PropagateValues,
                     census.phis + census.selects + census.ifs.size() + census.switches > 0,
                     propagate_values, function);
    return changed ? optimize(function) : census;
  }

  /// What the forward walk would undo comes last.
  void finish(Function& function, const Census& census) {
    bool changed =
        apply(Transform::ResizeLoads, census.extracts_of_loads > 0, narrow_loads, function);
    apply(Transform::Composites, census.logical_copies > 0 && context_.goal != Goal::Size,
          expand_logical_copies, function);
    const bool has_blocks = function.is_graph || census.has_regions();
    changed |= census.handles > 0 && has_blocks && localize_handles(module_, function);
    if (changed) dead_code_.run(function);
    if (folds_offsets_) make_offsets_constant(module_, function);
    context_.trace("finish", function);
    if (context_.settings.on_remark) report_leftovers(function);
  }

  void report_leftovers(const Function& function) const {
    if (context_.is_on(Transform::Unroll)) report_remaining_loops(context_, function);
    if (context_.is_on(Transform::Promote)) report_remaining_variables(context_, function);
  }

  Context& context_;
  Module& module_;
  Simplifier simplifier_;
  DeadCodeRemover dead_code_;
  /// A valid module has an Offset operand only with this capability.
  const bool folds_offsets_ =
      context_.is_on(Transform::Fold) &&
      (context_.goal == Goal::Legalize || module_.declares(spv::Capability::ImageGatherExtended));
};

}  // namespace

void run_transforms(Module& module, const Settings& settings, TransformSet transforms, Goal goal) {
  Context context(module, settings, transforms, goal);
  Pipeline(context).run();
}

}  // namespace whittle::spirv
