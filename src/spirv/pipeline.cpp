#include "spirv/pipeline.h"

#include <array>

#include "spirv/analysis/calls.h"
#include "spirv/analysis/pointers.h"
#include "spirv/function_runner.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxModuleRounds = 8;
constexpr uint32_t kMaxSearches = 3;

/// The part of `kUntidy` that inlining may leave where caller and callee were tidy.
constexpr Features kUntidyAfterInlining = kScopes | kTemporaries | kCopies;

/// Across functions these go through all code and seldom find anything, so they wait until the rest
/// is done.
constexpr TransformSet kSearchingTransforms{Transform::PropagateValues, Transform::RemoveDeadCode};

}  // namespace

class Pipeline::Engine final : private FunctionOptimizer {
 public:
  Engine(Module& module, const Settings& settings)
      : context(module, settings, {}), module_(module), runner_(context) {
    pin_volatile_accesses(context);
  }

  void run(const Task& task) {
    runner_.plan(task);
    context.trace("read");
    run_on_module(Stage::First);
    if (task.revisits_module) {
      optimize_module();
    } else {
      for_each_function(
          [&](Function& function, FunctionState& known) { runner_.run_task(function, known); });
    }
    context.send_held_remarks();
    run_on_module(Stage::Last);
    is_revisiting_ = false;
    roots_.reset();
  }

  void run_on_functions(Features needs, bool edits_regions, const FunctionPass& pass) {
    context.begin({});
    for_each_function([&](Function& function, FunctionState& known) {
      if (!runner_.has_any(function, known, needs)) return;
      const uint64_t before = module_.edit_count();
      pass(context, function);
      if (module_.edit_count() == before) return;
      known.note_change();
      if (edits_regions) known.untidy_if = kAnything;
    });
  }

  Context context;

 private:
  /// Transforms remove functions, and add them at the end. A pass that reorders them makes the
  /// pipeline forget.
  void follow_functions() {
    if (known_.size() == module_.functions.size() &&
        (known_.empty() || known_.back().function == module_.functions.back().id)) {
      return;
    }
    if (!known_.empty() && (known_.size() > module_.functions.size() ||
                            known_.back().function != module_.functions[known_.size() - 1].id)) {
      std::erase_if(known_,
                    [&](const FunctionState& old) { return module_.op(old.function) == Op::Nop; });
    }
    for (size_t i = known_.size(); i < module_.functions.size(); ++i) {
      known_.push_back({.function = module_.functions[i].id, .changed_in_round = round_});
    }
  }

  FunctionState& known_of(const Function& function) {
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

  void run_on_module(Stage stage) {
    runner_.transforms_in(stage).for_each([&](Transform transform) {
      uint64_t& idle_at = idle_at_[static_cast<size_t>(transform)];
      const uint64_t before = module_.edit_count();
      if (idle_at == before || (idle_at != 0 && context.task().leaves_globals_for_later)) return;
      // Its search for unread stores will have its turn on less code.
      if (transform == Transform::RemoveDeadCode && context.task().revisits_module) return;
      const TimedScope timed = context.time(transform);
      const auto is_tidy = [](const FunctionState& known) { return known.untidy_if == 0; };
      const bool are_all_tidy = !known_.empty() && std::ranges::all_of(known_, is_tidy);
      after_inlining_ = are_all_tidy ? kUntidyAfterInlining : kUntidy;
      row_of(transform).schedule.on_module(context, *this);
      if (kRemovingTransforms.contains(transform)) idle_at = module_.edit_count();
      // That one removes only what no function uses.
      if (module_.edit_count() != before && transform != Transform::RemoveDeadGlobals) {
        for (FunctionState& known : known_) {
          known.note_change();
          if (transform == Transform::Inline) known.untidy_if = after_inlining_;
        }
      }
      context.trace(name(transform));
    });
  }

  uint32_t optimize(Function& function) override {
    if (is_revisiting_) {
      FunctionState& known = known_of(function);
      catch_up(function, known);
      return runner_.census(function, known).size;
    }
    FunctionState known{.untidy_if = after_inlining_};
    runner_.optimize(function, known);
    return runner_.census(function, known).size;
  }

  bool is_revisiting() const override { return is_revisiting_; }

  const Census& census_of(const Function& function) override {
    return runner_.census(function, known_of(function));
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
    FunctionState& known = known_of(function);
    known.note_change();
    known.untidy_if = kAnything;
    known.pending = FunctionState::kEverything;
    known.changed_in_round = round_;
  }

  void note_dead_code(const Function& function) override {
    FunctionState& known = known_of(function);
    known.drop_census();
    known.pending = std::max(known.pending, FunctionState::kSweep);
    known.changed_in_round = round_;
  }

  void catch_up(Function& function, FunctionState& known) {
    const auto pending = std::exchange(known.pending, FunctionState::kNothing);
    if (pending == FunctionState::kNothing ||
        (pending == FunctionState::kSweep && !runner_.sweep(function, known)))
      return;
    runner_.optimize_anew(function, known);
  }

  /// Rounds of optimizing the functions and of the transforms that look across them.
  void optimize_module() {
    is_revisiting_ = true;
    round_ = 0;
    for_each_function([](Function&, FunctionState& known) {
      known.pending = FunctionState::kEverything;
      known.changed_in_round = 0;
    });
    run_module_rounds();
    if (run_on_each(runner_.transforms_in(Stage::Solve) - kSearchingTransforms))
      run_module_rounds();
    // Removing a store may leave another variable unread.
    TransformSet searches = context.enabled() & kSearchingTransforms;
    for (uint32_t round = 1; round <= kMaxSearches && run_on_each(searches); ++round) {
      run_module_rounds();
      searches = searches & kRemovingTransforms;
    }
    for_each_function([&](Function& function, FunctionState& known) {
      runner_.finish(function, known, /*may_move_handles=*/true);
      runner_.report_leftovers(function);
    });
  }

  void run_module_rounds() {
    for (uint32_t round = 1;; ++round) {
      for_each_function(
          [&](Function& function, FunctionState& known) { catch_up(function, known); });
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
      for_each_function([&](Function& function, FunctionState& known) {
        if (!runner_.apply(transform, function, known)) return;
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

  Module& module_;
  FunctionRunner runner_;
  std::vector<FunctionState> known_;  ///< In the order of the module's functions.
  /// For a transform on the whole module: a count of edits at which it would find nothing.
  std::array<uint64_t, kTransformCount> idle_at_{};

  Features after_inlining_ = kUntidy;
  bool is_revisiting_ = false;
  uint32_t round_ = 0;  ///< Of those over the whole module.
  /// Of the last search for the needed functions. No transform of one task adds a root.
  std::optional<IdList> roots_;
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
