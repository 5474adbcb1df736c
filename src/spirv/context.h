#pragma once

#include "spirv/analysis/float_controls.h"
#include "spirv/ir/module.h"
#include "spirv/stopwatch.h"
#include "spirv/task.h"
#include "support/compiler.h"

namespace whittle::spirv {

/// What transforms work with: the module, what holds throughout it, and the task in hand.
class Context {
 public:
  Context(Module& module, const Settings& settings, const Task& task);

  /// Turns to another task, with a new allowance for growth.
  void begin(const Task& task);
  const Task& task() const { return task_; }
  /// The task's transforms, less those that the settings disable.
  TransformSet enabled() const { return enabled_; }
  bool is_on(Transform transform) const { return enabled_.contains(transform); }

  TimedScope time(Transform transform) const { return {settings.stopwatch, transform}; }

  /// Does `work` if the transform is on, and times it if there is a stopwatch. Where there is none,
  /// this costs no more than `is_on`, so it suits what runs for each instruction.
  template <typename Work>
  WHITTLE_ALWAYS_INLINE auto apply(Transform transform, const Work& work) const {
    if (untimed_.contains(transform)) return work();
    return is_on(transform) ? apply_timed(transform, work) : decltype(work())();
  }

  /// For the last test of a decision in which the goals differ, so that it is known whether they
  /// did.
  bool favours_size() const {
    module.has_favoured_size |= goal == Goal::Size;
    return goal == Goal::Size;
  }

  /// Takes this many new instructions from the module's allowance, if it has them.
  bool may_grow_by(uint64_t instructions) {
    if (instructions > growth_left_) return false;
    growth_left_ -= instructions;
    return true;
  }

  /// `message()` makes the text, and is only called if someone listens.
  template <typename Message>
  void remark(Transform transform, bool is_applied, Id at, const Message& message) const {
    if (settings.on_remark) settings.on_remark(make_remark(transform, is_applied, at, message()));
  }
  /// The same for a skip that a later round may yet make good. It is sent when the task ends,
  /// unless it is dropped before.
  template <typename Message>
  void hold_remark(Transform transform, Id at, const Message& message) {
    if (settings.on_remark) held_remarks_.push_back(make_remark(transform, false, at, message()));
  }
  void drop_held_remarks() { held_remarks_.clear(); }
  void send_held_remarks();
  /// For remarks: the quoted name of `id`, or else `kind`.
  std::string describe(std::string_view kind, Id id) const;

  /// Ends a stage: prints the IR and verifies it, where the settings ask for that.
  void trace(std::string_view stage) const {
    if (is_traced_) trace_module(stage);
  }
  void trace(std::string_view stage, const Function& function) const {
    if (is_traced_) trace_function(stage, function);
  }

  Module& module;
  const Settings& settings;
  Goal goal = Goal::Speed;
  const FloatControls floats;
  const bool has_physical_addressing;
  /// Pointers can be cast or are not yet legal, so storage classes say nothing about aliasing.
  bool has_one_memory = false;
  /// Workgroup variables may overlay each other.
  const bool has_workgroup_blocks;
  const bool has_debug_info;

 private:
  void trace_module(std::string_view stage) const;
  void trace_function(std::string_view stage, const Function& function) const;
  Remark make_remark(Transform transform, bool is_applied, Id at, std::string message) const;

  template <typename Work>
  WHITTLE_NOINLINE auto apply_timed(Transform transform, Work work) const {
    const TimedScope timed = time(transform);
    return work();
  }

  const bool is_traced_;
  Task task_;
  TransformSet enabled_;
  TransformSet untimed_;  ///< `enabled_`, or none if there is a stopwatch.
  uint64_t growth_left_ = 0;
  std::vector<Remark> held_remarks_;
};

}  // namespace whittle::spirv
