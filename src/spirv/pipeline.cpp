#include "spirv/pipeline.h"

#include <array>

#include "spirv/analysis/calls.h"
#include "spirv/analysis/pointers.h"
#include "spirv/passes.h"
#include "spirv/simplify/promote.h"
#include "spirv/simplify/simplify.h"
#include "spirv/transforms/dead_code.h"
#include "spirv/transforms/localize_handles.h"
#include "spirv/transforms/loops/unroll.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxRounds = 8;
constexpr uint32_t kMaxLegalizingRounds = 32;
constexpr uint32_t kMaxModuleRounds = 8;
constexpr uint32_t kMaxSearches = 3;

/// What a first walk tidies, with no transform on: dead arms, phis with one operand, temporaries
/// and chains of copied pointers. Other passes count on that.
constexpr Features kUntidy = kRegions | kTemporaries | kCopies;
/// The part of that which inlining may leave where caller and callee were tidy.
constexpr Features kUntidyAfterInlining = kScopes | kTemporaries | kCopies;

constexpr TransformSet kSweepingTransforms{Transform::RemoveDeadCode, Transform::RemoveDeadLanes};
constexpr TransformSet kRemovingTransforms{Transform::RemoveDeadCode, Transform::RemoveDeadGlobals};
/// Removing dead code gives these no new work, but for an If on a negation whose arm becomes empty.
constexpr TransformSet kValueTransforms{Transform::Fold,         Transform::Algebra,
                                        Transform::KnownBits,    Transform::Composites,
                                        Transform::SimplifyPhis, Transform::PruneBranches};
/// What these change needs no walk to tidy it.
constexpr TransformSet kTidyTransforms{Transform::SplitAggregates, Transform::ConvertIfs,
                                       Transform::MergeIfs};
/// Across functions these go through all code and seldom find anything, so they wait until the rest
/// is done.
constexpr TransformSet kSearchingTransforms{Transform::PropagateValues, Transform::RemoveDeadCode};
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

class Pipeline::Engine final : private FunctionOptimizer {
 public:
  Engine(Module& module, const Settings& settings)
      : context(module, settings, {}), module_(module), simplifier_(context), dead_code_(context) {
    pin_volatile_accesses(context);
  }

  void run(const Task& task) {
    plan(task);
    context.trace("read");
    run_on_module(Stage::First);
    if (task.revisits_module) {
      optimize_module();
    } else {
      for_each_function([&](Function& function, Known& known) { run_task(function, known); });
    }
    context.send_held_remarks();
    run_on_module(Stage::Last);
    is_revisiting_ = false;
    roots_.reset();
  }

  void run_on_functions(Features needs, bool edits_regions, const FunctionPass& pass) {
    context.begin({});
    for_each_function([&](Function& function, Known& known) {
      if (!has_any(function, known, needs)) return;
      const uint64_t before = module_.edit_count();
      pass(context, function);
      if (module_.edit_count() == before) return;
      known.note_change();
      if (edits_regions) known.untidy_if = kAnything;
    });
  }

  Context context;

 private:
  /// What is known of a function as it stands.
  struct Known {
    Id function;
    /// It needs a walk before any other pass if it has one of these. None once it is tidy.
    Features untidy_if = kUntidy;
    /// Only walks have changed the function since a census that is `kBeforeWalk`. They make no
    /// region, handle or variable where there was none, and seldom remove the last.
    enum : uint8_t { kUnknown, kBeforeWalk, kFresh } census_age = kUnknown;
    Census census;
    SmallVector<Task, 8> idle_tasks;  ///< Those that would find nothing to do.
    /// What it needs in the rounds over the whole module.
    enum : uint8_t { kNothing, kSweep, kEverything } pending = kEverything;
    uint32_t changed_in_round = 0;

    bool is_idle(const Task& task) const {
      return std::ranges::any_of(idle_tasks, [&](const Task& idle) { return idle.includes(task); });
    }
    void drop_census() { census_age = kUnknown; }
    void note_change() {
      idle_tasks.clear();
      drop_census();
    }
  };

  /// Transforms remove functions, and add them at the end. A pass that reorders them makes the
  /// pipeline forget.
  void follow_functions() {
    if (known_.size() == module_.functions.size() &&
        (known_.empty() || known_.back().function == module_.functions.back().id)) {
      return;
    }
    if (!known_.empty() && (known_.size() > module_.functions.size() ||
                            known_.back().function != module_.functions[known_.size() - 1].id)) {
      std::erase_if(known_, [&](const Known& old) { return module_.op(old.function) == Op::Nop; });
    }
    for (size_t i = known_.size(); i < module_.functions.size(); ++i) {
      known_.push_back({.function = module_.functions[i].id, .changed_in_round = round_});
    }
  }

  Known& known_of(const Function& function) {
    follow_functions();
    return known_[module_.function_index(function.id)];
  }

  template <typename Visit>
  void for_each_function(const Visit& visit) {
    follow_functions();
    for (size_t i = 0; i < known_.size(); ++i) {
      Function& function = module_.functions[i];
      if (!function.keeps_blocks && !module_.is_empty(function.body)) visit(function, known_[i]);
    }
  }

  const Census& census(const Function& function, Known& known) {
    if (known.census_age != Known::kFresh) known.census = take_census(module_, function);
    known.census_age = Known::kFresh;
    return known.census;
  }

  /// Whether the function may have one of `needs`. Takes a census only where nothing else tells.
  bool has_any(const Function& function, Known& known, Features needs) {
    if ((needs & kAnything) != 0) return true;
    if ((needs & kVariables) != 0 && !module_.is_empty(function.variables)) return true;
    constexpr Features kLasting = kIfs | kAggregateVariables | kChainsOnVariables;
    if (known.census_age == Known::kBeforeWalk && known.census.has_any(needs & kLasting))
      return true;
    return (needs & ~kVariables) != 0 && census(function, known).has_any(needs);
  }

  /// Sorts the task's transforms by the stage in which they run.
  void plan(const Task& task) {
    context.begin(task);
    stages_ = {};
    walk_needs_ = 0;
    task_needs_ = (context.enabled() & kSweepingTransforms).empty() ? Features{0} : kAnything;
    context.enabled().for_each([&](Transform transform) {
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

  TransformSet transforms_in(Stage stage) const { return stages_[static_cast<size_t>(stage)]; }

  void run_on_module(Stage stage) {
    transforms_in(stage).for_each([&](Transform transform) {
      uint64_t& idle_at = idle_at_[static_cast<size_t>(transform)];
      const uint64_t before = module_.edit_count();
      if (idle_at == before || (idle_at != 0 && context.task().leaves_globals_for_later)) return;
      // Its search for unread stores will have its turn on less code.
      if (transform == Transform::RemoveDeadCode && context.task().revisits_module) return;
      const TimedScope timed = context.time(transform);
      const auto is_tidy = [](const Known& known) { return known.untidy_if == 0; };
      const bool are_all_tidy = !known_.empty() && std::ranges::all_of(known_, is_tidy);
      after_inlining_ = are_all_tidy ? kUntidyAfterInlining : kUntidy;
      row_of(transform).schedule.on_module(context, *this);
      if (kRemovingTransforms.contains(transform)) idle_at = module_.edit_count();
      // That one removes only what no function uses.
      if (module_.edit_count() != before && transform != Transform::RemoveDeadGlobals) {
        for (Known& known : known_) {
          known.note_change();
          if (transform == Transform::Inline) known.untidy_if = after_inlining_;
        }
      }
      context.trace(name(transform));
    });
  }

  uint32_t optimize(Function& function) override {
    if (is_revisiting_) {
      Known& known = known_of(function);
      catch_up(function, known);
      return census(function, known).size;
    }
    Known known{.untidy_if = after_inlining_};
    optimize(function, known);
    return census(function, known).size;
  }

  bool is_revisiting() const override { return is_revisiting_; }

  const Census& census_of(const Function& function) override {
    return census(function, known_of(function));
  }

  CallGraph needed_functions() override {
    if (is_revisiting_ && roots_) {
      return {module_, *roots_,
              [&](const Function& function) -> Operands { return census_of(function).calls; }};
    }
    if (roots_) return {module_, Operands(*roots_)};
    CallGraph graph(module_, CallGraph::Roots::Needed);
    roots_.emplace();
    for (Id id : graph.callees_first()) {
      if (graph[id].is_root) roots_->push_back(id);
    }
    return graph;
  }

  bool is_fresh(const Function& function) override {
    return !is_revisiting_ || known_of(function).changed_in_round + 1 >= round_;
  }

  void note_change(const Function& function) override {
    if (!is_revisiting_) return;
    Known& known = known_of(function);
    known.note_change();
    known.untidy_if = kAnything;
    known.pending = Known::kEverything;
    known.changed_in_round = round_;
  }

  void note_dead_code(const Function& function) override {
    Known& known = known_of(function);
    known.drop_census();
    known.pending = std::max(known.pending, Known::kSweep);
    known.changed_in_round = round_;
  }

  void catch_up(Function& function, Known& known) {
    const auto pending = std::exchange(known.pending, Known::kNothing);
    if (pending == Known::kNothing || (pending == Known::kSweep && !sweep(function, known))) return;
    edits_before_task_ = 0;
    known.idle_tasks.clear();
    optimize(function, known);
  }

  /// Rounds of optimizing the functions and of the transforms that look across them.
  void optimize_module() {
    is_revisiting_ = true;
    round_ = 0;
    for_each_function([](Function&, Known& known) {
      known.pending = Known::kEverything;
      known.changed_in_round = 0;
    });
    run_module_rounds();
    if (run_on_each(transforms_in(Stage::Solve) - kSearchingTransforms)) run_module_rounds();
    // Removing a store may leave another variable unread.
    TransformSet searches = context.enabled() & kSearchingTransforms;
    for (uint32_t round = 1; round <= kMaxSearches && run_on_each(searches); ++round) {
      run_module_rounds();
      searches = searches & kRemovingTransforms;
    }
    for_each_function([&](Function& function, Known& known) {
      finish(function, known, /*may_move_handles=*/true);
      report_leftovers(function);
    });
  }

  void run_module_rounds() {
    for (uint32_t round = 1;; ++round) {
      for_each_function([&](Function& function, Known& known) { catch_up(function, known); });
      if (round == kMaxModuleRounds) return;
      ++round_;
      const size_t functions = module_.functions.size();
      bool changed = false;
      (context.enabled() - kSearchingTransforms).for_each([&](Transform transform) {
        // Only a function that has gone can leave a variable to one user.
        if (transform == Transform::LocalizePrivates && module_.functions.size() == functions)
          return;
        changed |= run_across_functions(transform);
      });
      if (!changed) return;
    }
  }

  /// Returns whether it changed anything.
  bool run_on_each(TransformSet transforms) {
    bool changed = false;
    transforms.for_each([&](Transform transform) {
      if (row_of(transform).schedule.across_functions != nullptr) {
        changed |= run_across_functions(transform);
        return;
      }
      for_each_function([&](Function& function, Known& known) {
        if (!apply(transform, function, known)) return;
        note_change(function);
        changed = true;
      });
    });
    return changed;
  }

  /// Returns whether it changed anything.
  bool run_across_functions(Transform transform) {
    const auto run = row_of(transform).schedule.across_functions;
    if (run == nullptr) return false;
    const TimedScope timed = context.time(transform);
    const uint64_t before = module_.edit_count();
    run(context, *this);
    if (module_.edit_count() == before) return false;
    context.trace(name(transform));
    return true;
  }

  void run_task(Function& function, Known& known) {
    // Only the part that concerns a function counts here.
    Task task = context.task();
    task.transforms = task.transforms - TransformSet{Transform::RemoveDeadGlobals};
    task.leaves_globals_for_later = false;
    if ((known.untidy_if == 0 && !has_any(function, known, task_needs_)) || known.is_idle(task)) {
      return report_leftovers(function);
    }
    has_run_stage_ = false;
    const uint64_t before = edits_before_task_ = module_.edit_count();
    const uint32_t print = context.settings.verifies_each ? fingerprint(module_, function) : 0;
    const bool was_tidy = known.untidy_if == 0;

    optimize(function, known);
    if (run_stage(Stage::Solve, function, known)) optimize(function, known);
    const bool only_removes = (task.transforms - kRemovingTransforms).empty();
    const bool has_moved_code = !only_removes && module_.edit_count() != before;
    finish(function, known, /*may_move_handles=*/!was_tidy || has_moved_code);
    report_leftovers(function);

    const bool changed = module_.edit_count() != before;
    if (!changed && context.settings.verifies_each && print != fingerprint(module_, function)) {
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

  /// Rounds of the walk, dead-code removal and the transforms that leave work for those.
  void optimize(Function& function, Known& known) {
    const uint32_t rounds = context.goal == Goal::Legalize ? kMaxLegalizingRounds : kMaxRounds;
    bool has_more = false;
    // Splitting first saves the walk from building whole aggregates.
    if (context.is_on(Transform::SplitAggregates) && context.is_on(Transform::Promote) &&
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
  bool walk(Function& function, Known& known) {
    const Features untidy_if = std::exchange(known.untidy_if, 0);
    const bool is_tidy = untidy_if == 0;
    if (!has_any(function, known, walk_needs_ | untidy_if)) return false;
    const uint64_t before = module_.edit_count();
    Task others = context.task();
    others.transforms = others.transforms - TransformSet{Transform::Promote};
    const bool is_only_for_variables = is_tidy && context.is_on(Transform::Promote) &&
                                       (others.promotion != Promotion::Full ||
                                        (before == edits_before_task_ && known.is_idle(others)));
    const bool has_more = simplifier_.run(function, is_only_for_variables);
    if (module_.edit_count() != before && known.census_age == Known::kFresh) {
      known.census_age = Known::kBeforeWalk;
    }
    context.trace("simplify", function);
    return has_more;
  }

  /// Returns whether a walk would find more.
  bool sweep(Function& function, Known& known) {
    if ((context.enabled() & kSweepingTransforms).empty()) return false;
    const bool removes_code = context.is_on(Transform::RemoveDeadCode);
    const TimedScope timed =
        context.time(removes_code ? Transform::RemoveDeadCode : Transform::RemoveDeadLanes);
    if (std::optional<Census> left = dead_code_.run(function)) {
      known.census = std::move(*left);
      known.census_age = Known::kFresh;
    }
    context.trace(name(Transform::RemoveDeadCode), function);
    return dead_code_.changed_lanes();
  }

  /// All transforms of a stage see the census from before it. Returns whether one changed anything.
  bool run_stage(Stage stage, Function& function, Known& known) {
    bool changed = false;
    transforms_in(stage).for_each(
        [&](Transform transform) { changed |= apply(transform, function, known); });
    if (changed) known.drop_census();
    return changed;
  }

  bool apply(Transform transform, Function& function, Known& known) {
    return has_any(function, known, row_of(transform).schedule.needs) &&
           run_transform(transform, function, known);
  }

  bool run_transform(Transform transform, Function& function, Known& known) {
    const TimedScope timed = context.time(transform);
    const Schedule& schedule = row_of(transform).schedule;
    if (schedule.takes_census) census(function, known);
    if (!schedule.on_function(context, function, known.census)) return false;
    if (schedule.stage != Stage::Finish && !kTidyTransforms.contains(transform)) {
      known.untidy_if = kAnything;
    }
    changed_by_.add(transform);
    module_.note_edit();
    context.trace(name(transform), function);
    return has_run_stage_ = true;
  }

  /// What the forward walk would undo comes last.
  void finish(Function& function, Known& known, bool may_move_handles) {
    // The transforms of this stage make no handle and no region.
    const auto has_handles_in_blocks = [](const Census& held) {
      return held.has_any(kHandles) && held.has_any(kRegions);
    };
    const bool moves_handles =
        may_move_handles &&
        (known.census_age == Known::kUnknown || has_handles_in_blocks(known.census)) &&
        has_handles_in_blocks(census(function, known));
    bool changed = run_stage(Stage::Finish, function, known);
    if (moves_handles && localize_handles(module_, function)) {
      changed = has_run_stage_ = true;
      known.drop_census();
    }
    if (changed) sweep(function, known);
    context.trace("finish", function);
  }

  void report_leftovers(const Function& function) const {
    if (!context.settings.on_remark) return;
    if (context.is_on(Transform::Unroll)) report_remaining_loops(context, function);
    if (context.is_on(Transform::Promote) && context.task().promotion == Promotion::Full) {
      report_remaining_variables(context, function);
    }
  }

  Module& module_;
  Simplifier simplifier_;
  DeadCodeRemover dead_code_;
  std::vector<Known> known_;  ///< In the order of the module's functions.
  /// For a transform on the whole module: a count of edits at which it would find nothing.
  std::array<uint64_t, kTransformCount> idle_at_{};

  // The plan for the current task.
  std::array<TransformSet, kStageCount> stages_;
  Features walk_needs_ = 0;
  Features task_needs_ = 0;
  uint64_t edits_before_task_ = 0;
  TransformSet changed_by_;  ///< Since the last round began.
  Features after_inlining_ = kUntidy;
  bool is_revisiting_ = false;
  uint32_t round_ = 0;  ///< Of those over the whole module.
  /// Of the last search for the needed functions. No transform of one task adds a root.
  std::optional<IdList> roots_;
  bool has_run_stage_ = false;  ///< Some transform with a stage has changed the function in hand.
};

Pipeline::Pipeline(Module& module, const Settings& settings) : module(module), settings(settings) {}
Pipeline::~Pipeline() = default;

Pipeline::Engine& Pipeline::engine() {
  if (!engine_) engine_ = std::make_unique<Engine>(module, settings);
  return *engine_;
}

void Pipeline::run(const Task& task) { engine().run(task); }

void Pipeline::run_on_functions(Features needs, const FunctionPass& pass) {
  engine().run_on_functions(needs, /*edits_regions=*/false, pass);
}

void Pipeline::reshape_functions(Features needs, const FunctionPass& pass) {
  engine().run_on_functions(needs, /*edits_regions=*/true, pass);
  run({});
}

void Pipeline::forget() { engine_.reset(); }

Context& Pipeline::context() {
  engine().context.begin({});
  return engine().context;
}

}  // namespace whittle::spirv
