#pragma once

// Runs a task on one function, and skips the transforms that have no work there.

#include <array>

#include "spirv/passes.h"
#include "spirv/simplify/simplify.h"
#include "spirv/transforms/dead_code.h"

namespace whittle::spirv {

/// What a first walk tidies, with no transform on: dead arms, phis with one operand, temporaries
/// and chains of copied pointers. Other passes count on that.
constexpr Features kUntidy = kRegions | kTemporaries | kCopies;

constexpr TransformSet kRemovingTransforms{Transform::RemoveDeadCode, Transform::RemoveDeadGlobals};

/// What is known of a function as it stands.
struct FunctionState {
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

class FunctionRunner {
 public:
  explicit FunctionRunner(Context& context)
      : context_(context), module_(context.module), simplifier_(context), dead_code_(context) {}

  /// Sorts the task's transforms by the stage in which they run.
  void plan(const Task& task);
  TransformSet transforms_in(Stage stage) const { return stages_[static_cast<size_t>(stage)]; }

  /// All stages that work on a function, unless the task would find nothing.
  void run_task(Function& function, FunctionState& known);

  // Its parts, for the rounds over the whole module.

  /// Rounds of the walk, dead-code removal and the transforms that leave work for those.
  void optimize(Function& function, FunctionState& known);
  /// The same, whatever earlier tasks have found idle.
  void optimize_anew(Function& function, FunctionState& known);
  /// Removes dead code. Returns whether a walk would find more.
  bool sweep(Function& function, FunctionState& known);
  /// Runs a transform if the function has work for it. Returns whether it changed anything.
  bool apply(Transform transform, Function& function, FunctionState& known);
  /// What the forward walk would undo comes last.
  void finish(Function& function, FunctionState& known, bool may_move_handles);
  void report_leftovers(const Function& function) const;

  const Census& census(const Function& function, FunctionState& known);
  /// Whether the function may have one of `needs`. Takes a census only where nothing else tells.
  bool has_any(const Function& function, FunctionState& known, Features needs);

 private:
  bool walk(Function& function, FunctionState& known);
  bool run_stage(Stage stage, Function& function, FunctionState& known);
  bool run_transform(Transform transform, Function& function, FunctionState& known);

  Context& context_;
  Module& module_;
  Simplifier simplifier_;
  DeadCodeRemover dead_code_;

  // The plan for the current task.
  std::array<TransformSet, kStageCount> stages_;
  Features walk_needs_ = 0;
  Features task_needs_ = 0;
  uint64_t edits_before_task_ = 0;
  TransformSet changed_by_;     ///< Since the last round began.
  bool has_run_stage_ = false;  ///< Some transform with a stage has changed the function in hand.
};

}  // namespace whittle::spirv
