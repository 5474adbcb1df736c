#include "spirv/function_runner.h"

#include "spirv/simplify/promote.h"
#include "spirv/transforms/localize_handles.h"
#include "spirv/transforms/loops/unroll.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxRounds = 8;
constexpr uint32_t kMaxLegalizingRounds = 32;

constexpr TransformSet kSweepingTransforms{Transform::RemoveDeadCode, Transform::RemoveDeadLanes};
/// Removing dead code gives these no new work, but for an If on a negation whose arm becomes empty.
constexpr TransformSet kValueTransforms{Transform::Fold,         Transform::Algebra,
                                        Transform::KnownBits,    Transform::Composites,
                                        Transform::SimplifyPhis, Transform::PruneBranches};
/// What these change needs no walk to tidy it.
constexpr TransformSet kTidyTransforms{Transform::SplitAggregates, Transform::ConvertIfs,
                                       Transform::MergeIfs};
constexpr TransformSet kWithoutWalk{Transform::MergeIfs};

/// Changes, with high probability, if the function does.
uint32_t fingerprint(const Module& module, const Function& function) {
  uint32_t hash = 0;
  for (Id id : module.list(function.body)) {
    hash = core::hash_word(core::hash_word(hash, id.index), static_cast<uint32_t>(module.op(id)));
    for (Id operand : module[id].args()) hash = core::hash_word(hash, operand.index);
  }
  return hash;
}

}  // namespace

const Census& FunctionRunner::census(const Function& function, FunctionState& known) {
  if (known.census_age != FunctionState::kFresh) known.census = take_census(module_, function);
  known.census_age = FunctionState::kFresh;
  return known.census;
}

bool FunctionRunner::has_any(const Function& function, FunctionState& known, Features needs) {
  if ((needs & kAnything) != 0) return true;
  if ((needs & kVariables) != 0 && !module_.is_empty(function.variables)) return true;
  constexpr Features kLasting = kIfs | kAggregateVariables | kChainsOnVariables;
  if (known.census_age == FunctionState::kBeforeWalk && known.census.has_any(needs & kLasting))
    return true;
  return (needs & ~kVariables) != 0 && census(function, known).has_any(needs);
}

void FunctionRunner::plan(const Task& task) {
  context_.begin(task);
  stages_ = {};
  walk_needs_ = 0;
  task_needs_ = (context_.enabled() & kSweepingTransforms).empty() ? Features{0} : kAnything;
  context_.enabled().for_each([&](Transform transform) {
    const Schedule& schedule = row_of(transform).schedule;
    walk_needs_ |= schedule.walk_needs;
    if (schedule.on_function != nullptr) task_needs_ |= schedule.needs;
    stages_[static_cast<size_t>(schedule.stage)].add(transform);
  });
  if (task.promotion != Promotion::Full && walk_needs_ != 0) {
    walk_needs_ = task.promotion == Promotion::WholeAccesses ? kChainsOnVariables : kVariables;
  }
  task_needs_ |= walk_needs_;
}

void FunctionRunner::run_task(Function& function, FunctionState& known) {
  // Only the part that concerns a function counts here.
  Task task = context_.task();
  task.transforms = task.transforms - TransformSet{Transform::RemoveDeadGlobals};
  task.leaves_globals_for_later = false;
  if ((known.untidy_if == 0 && !has_any(function, known, task_needs_)) || known.is_idle(task)) {
    return report_leftovers(function);
  }
  has_run_stage_ = false;
  const uint64_t before = edits_before_task_ = module_.edit_count();
  const uint32_t print = context_.settings.verifies_each ? fingerprint(module_, function) : 0;
  const bool was_tidy = known.untidy_if == 0;

  optimize(function, known);
  if (run_stage(Stage::Solve, function, known)) optimize(function, known);
  const bool only_removes = (task.transforms - kRemovingTransforms).empty();
  const bool has_moved_code = !only_removes && module_.edit_count() != before;
  finish(function, known, /*may_move_handles=*/!was_tidy || has_moved_code);
  report_leftovers(function);

  const bool changed = module_.edit_count() != before;
  if (!changed && context_.settings.verifies_each && print != fingerprint(module_, function)) {
    throw Error("internal error: a transform has changed a function without counting the edit");
  }
  if (changed) {
    const auto has_new_work = [&](const Task& idle) {
      return !only_removes || has_any(function, known, kNegatedConditions) ||
             !(idle.transforms - kValueTransforms).empty();
    };
    const auto stale = std::ranges::remove_if(known.idle_tasks, has_new_work);
    known.idle_tasks.erase(stale.begin(), stale.end());
  }
  // A task that has changed the function is done with it too if it only walks or only removes.
  // One that does both may have left work for itself.
  const bool only_walks = !has_run_stage_ && (task.transforms & kSweepingTransforms).empty();
  if (!changed || only_removes || only_walks) known.idle_tasks.push_back(task);
}

void FunctionRunner::optimize_anew(Function& function, FunctionState& known) {
  edits_before_task_ = 0;
  known.idle_tasks.clear();
  optimize(function, known);
}

void FunctionRunner::optimize(Function& function, FunctionState& known) {
  const uint32_t rounds = context_.goal == Goal::Legalize ? kMaxLegalizingRounds : kMaxRounds;
  bool has_more = false;
  // Splitting first saves the walk from building whole aggregates.
  if (context_.is_on(Transform::SplitAggregates) && context_.is_on(Transform::Promote) &&
      run_transform(Transform::SplitAggregates, function, known)) {
    known.drop_census();
  }
  for (uint32_t round = 1;; ++round) {
    // Joined ifs give the walk little to do, but may let the ifs around them follow.
    const bool needs_walk = round == 1 || has_more || !(changed_by_ - kWithoutWalk).empty();
    const bool is_swept = round > 1 && changed_by_.empty();
    const uint64_t edits = module_.edit_count();
    changed_by_ = {};
    has_more = needs_walk && walk(function, known);
    // The last round has left nothing else to do.
    if (is_swept && !has_more && module_.edit_count() == edits) return;
    has_more |= sweep(function, known);
    if (round == rounds) return;
    // A copy that has been propagated is dead, and should go before anything is split.
    bool changed = false;
    transforms_in(Stage::Variables).for_each([&](Transform transform) {
      changed = changed || apply(transform, function, known);
    });
    changed |= run_stage(Stage::Reshape, function, known);
    if (!changed && !has_more) return;
    if (changed) known.drop_census();
  }
}

/// Returns whether another walk would find more.
bool FunctionRunner::walk(Function& function, FunctionState& known) {
  const Features untidy_if = std::exchange(known.untidy_if, 0);
  const bool is_tidy = untidy_if == 0;
  if (!has_any(function, known, walk_needs_ | untidy_if)) return false;
  const uint64_t before = module_.edit_count();
  Task others = context_.task();
  others.transforms = others.transforms - TransformSet{Transform::Promote};
  const bool is_only_for_variables = is_tidy && context_.is_on(Transform::Promote) &&
                                     (others.promotion != Promotion::Full ||
                                      (before == edits_before_task_ && known.is_idle(others)));
  const bool has_more = simplifier_.run(function, is_only_for_variables);
  if (module_.edit_count() != before && known.census_age == FunctionState::kFresh) {
    known.census_age = FunctionState::kBeforeWalk;
  }
  context_.trace("simplify", function);
  return has_more;
}

bool FunctionRunner::sweep(Function& function, FunctionState& known) {
  if ((context_.enabled() & kSweepingTransforms).empty()) return false;
  const bool removes_code = context_.is_on(Transform::RemoveDeadCode);
  const TimedScope timed =
      context_.time(removes_code ? Transform::RemoveDeadCode : Transform::RemoveDeadLanes);
  if (std::optional<Census> left = dead_code_.run(function)) {
    known.census = std::move(*left);
    known.census_age = FunctionState::kFresh;
  }
  context_.trace(name(Transform::RemoveDeadCode), function);
  return dead_code_.changed_lanes();
}

/// All transforms of a stage see the census from before it. Returns whether one changed anything.
bool FunctionRunner::run_stage(Stage stage, Function& function, FunctionState& known) {
  bool changed = false;
  transforms_in(stage).for_each(
      [&](Transform transform) { changed |= apply(transform, function, known); });
  if (changed) known.drop_census();
  return changed;
}

bool FunctionRunner::apply(Transform transform, Function& function, FunctionState& known) {
  return has_any(function, known, row_of(transform).schedule.needs) &&
         run_transform(transform, function, known);
}

bool FunctionRunner::run_transform(Transform transform, Function& function, FunctionState& known) {
  const TimedScope timed = context_.time(transform);
  const Schedule& schedule = row_of(transform).schedule;
  if (schedule.takes_census) census(function, known);
  if (!schedule.on_function(context_, function, known.census)) return false;
  if (schedule.stage != Stage::Finish && !kTidyTransforms.contains(transform)) {
    known.untidy_if = kAnything;
  }
  changed_by_.add(transform);
  module_.note_edit();
  context_.trace(name(transform), function);
  return has_run_stage_ = true;
}

void FunctionRunner::finish(Function& function, FunctionState& known, bool may_move_handles) {
  // The transforms of this stage make no handle and no region.
  const auto has_handles_in_blocks = [](const Census& held) {
    return held.has_any(kHandles) && held.has_any(kRegions);
  };
  const bool moves_handles =
      may_move_handles &&
      (known.census_age == FunctionState::kUnknown || has_handles_in_blocks(known.census)) &&
      has_handles_in_blocks(census(function, known));
  bool changed = run_stage(Stage::Finish, function, known);
  if (moves_handles && localize_handles(module_, function)) {
    changed = has_run_stage_ = true;
    known.drop_census();
  }
  if (changed) sweep(function, known);
  context_.trace("finish", function);
}

void FunctionRunner::report_leftovers(const Function& function) const {
  if (!context_.settings.on_remark) return;
  if (context_.is_on(Transform::Unroll)) report_remaining_loops(context_, function);
  if (context_.is_on(Transform::Promote) && context_.task().promotion == Promotion::Full) {
    report_remaining_variables(context_, function);
  }
}

}  // namespace whittle::spirv
