#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "core/flow_program.h"

namespace whittle::core {

/// A lattice of finite height, and the meaning of operations on it. Its least element,
/// Literal::kNothing, means that no run of the program has such a value.
template <typename D>
concept FlowDomain = requires(D domain, typename D::Element element, Operation operation,
                              std::span<const typename D::Element> operands, Callees callees) {
  { domain.element(Literal::kNothing) } -> std::same_as<typename D::Element>;
  { domain.join(element, element) } -> std::same_as<typename D::Element>;
  { domain.evaluate(operation, operands) } -> std::same_as<typename D::Element>;
  // What the operand at a position can be, given the result. That operand is always a safe answer.
  { domain.narrow(operation, operands, uint32_t{}, element) } -> std::same_as<typename D::Element>;
  domain.resolve(operation, element, callees);
};

/// A domain whose steps share state, such as memory, that only grows.
///
/// Such a domain has an *undefined* element just above "nothing", which stands for whatever it is
/// joined with. A step with an undefined operand waits until nothing else is left to do, so that it
/// does not act on a guess where a store is still to be seen.
template <typename D>
concept StatefulDomain =
    FlowDomain<D> && requires(D domain, typename D::Element element, Operation operation,
                              std::span<const typename D::Element> operands,
                              std::vector<uint32_t> watched, StateChanges changes) {
      // Runs an effect, and lists the signals on which it must run again.
      { domain.perform(operation, operands, watched) } -> std::same_as<typename D::Element>;
      domain.settle(changes);
      { domain.is_undefined(element) } -> std::same_as<bool>;
    };

/// Sparse conditional propagation after Wegman and Zadeck, across calls.
///
///   solver.reset(program);  solver.expose(main);  solver.solve();  solver.value(main, x);
///
/// It starts from "nothing runs" and raises values only as running code demands, so a cycle keeps
/// a fact that nothing outside it breaks. A function is solved once for each tuple of arguments,
/// in a *frame*, until its budget is spent; later calls share one more frame. So the work is at
/// most a fixed multiple of the program's size times the lattice's height.
template <FlowDomain Domain>
class SparseSolver {
 public:
  using Element = typename Domain::Element;
  using Value = FlowFunction::Value;
  using Block = FlowFunction::Block;
  enum class FrameId : uint32_t {};

  /// A function's budget: this many frames, and this many steps in all of them together.
  static constexpr uint32_t kMaxFrames = 24;
  static constexpr uint32_t kMaxFrameSteps = 4096;

  explicit SparseSolver(Domain& domain) : domain_(domain) {}

  /// The program's functions must be finished, and must last as long as the results are read.
  void reset(const FlowProgram& program) {
    program_ = &program;
    nothing_ = domain_.element(Literal::kNothing);
    anything_ = domain_.element(Literal::kAnything);
    callables_.assign(program.functions.size(), Callable{});
    frames_.clear();
    cells_.clear();
    flags_.clear();
    watchers_.clear();
    free_watcher_ = kNone;
    signal_watchers_.clear();
  }

  /// Says that `function` may be called from outside, with any arguments.
  void expose(uint32_t function) { exposed_frame(function); }

  void solve() {
    while (!ready_blocks_.empty() || !stale_steps_.empty() || resume()) {
      // Settling the reached code first spares later code the values in between.
      if (!stale_steps_.empty()) {
        std::swap(stale_steps_, running_steps_);
        for (Task task : running_steps_) {
          flags_of(task) &= ~kIsStale;
          run(task);
        }
        running_steps_.clear();
        continue;
      }
      const Task block = ready_blocks_.back();
      ready_blocks_.pop_back();
      for (uint32_t step : frames_[block.frame].code->steps_of(block.index)) {
        run({block.frame, step});
      }
    }
  }

  /// What `value` can be in any call. Meaningless where its block does not run.
  Element value(uint32_t function, Value value) {
    Element all = nothing_;
    for (uint32_t frame = callables_[function].last; frame != kNone; frame = frames_[frame].next) {
      all = domain_.join(all, value_in(FrameId{frame}, value));
    }
    return all;
  }

  Element result(uint32_t function, uint32_t index) {
    return value(function, program_->functions[function].literals().size() + index);
  }

  bool is_executable(uint32_t function, Block block) const {
    for (uint32_t frame = callables_[function].last; frame != kNone; frame = frames_[frame].next) {
      if (is_executable_in(FrameId{frame}, block)) return true;
    }
    return false;
  }

  /// Solves one more call of `function`, whatever its budget. The other results stay true, but
  /// from now on they cover this call too.
  FrameId suppose(uint32_t function, std::span<const Element> arguments) {
    uint32_t frame = find_frame(function, arguments);
    if (frame == kNone) {
      frame = add_frame(function);
      pass(frame, arguments);
    }
    solve();
    return FrameId{frame};
  }
  Element value_in(FrameId frame, Value value) const {
    return cells_[frames_[static_cast<uint32_t>(frame)].first_cell + value].element;
  }
  bool is_executable_in(FrameId frame, Block block) const {
    return flags_[frames_[static_cast<uint32_t>(frame)].first_block_flag + block];
  }

 private:
  using Kind = FlowFunction::Kind;
  using Step = FlowFunction::Step;

  /// A step or block of one frame.
  struct Task {
    uint32_t frame;
    uint32_t index;
  };

  enum StepFlag : uint8_t { kIsStale = 1, kIsWaiting = 2, kHasWaited = 4 };

  /// A step watches each cell that it reads, until that cell changes. This stands in for an index
  /// of users, and costs nothing for the many cells that already hold "anything".
  struct Cell {
    Element element;
    uint32_t first_watcher = kNone;
  };
  struct Watcher {
    Task step;
    uint32_t next;
  };

  struct Frame {
    const FlowFunction* code;
    /// The function's previous frame.
    uint32_t next;
    uint32_t first_cell;
    uint32_t first_result_cell;
    /// Whether each block is executable, and each step's StepFlags.
    uint32_t first_block_flag;
    uint32_t first_step_flag;
  };

  struct Callable {
    uint32_t last = kNone;
    uint32_t exposed = kNone;
    uint32_t shared = kNone;
    uint32_t frame_count = 0;
  };

  uint8_t& flags_of(Task step) { return flags_[frames_[step.frame].first_step_flag + step.index]; }

  /// Finds work when the queues are empty: first what the state's changes ask for, and then one
  /// waiting step. Returns whether there is any.
  bool resume() {
    if constexpr (StatefulDomain<Domain>) {
      StateChanges changes;
      domain_.settle(changes);
      for (uint32_t function : changes.exposed) expose(function);
      for (uint32_t signal : changes.signals) {
        if (signal < signal_watchers_.size()) wake(signal_watchers_[signal]);
      }
      if (!ready_blocks_.empty() || !stale_steps_.empty()) return true;
      if (waiting_steps_.empty()) return false;
      flags_of(waiting_steps_.front()) |= kHasWaited | kIsStale;
      stale_steps_.push_back(waiting_steps_.front());
      waiting_steps_.pop_front();
      return true;
    }
    return false;
  }

  /// A literal stays undefined, and a copy passes the undefined element on to a join.
  bool must_wait(Task task, const Step& step) {
    if (step.kind == Kind::kCopy || step.kind == Kind::kReturn) return false;
    const FlowFunction& code = *frames_[task.frame].code;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!domain_.is_undefined(inputs_[i]) ||
          code.literals()[code.operands(step)[i]] != Literal::kNothing) {
        continue;
      }
      uint8_t& flags = flags_of(task);
      if ((flags & kIsWaiting) == 0) waiting_steps_.push_back(task);
      flags |= kIsWaiting;
      return (flags & kHasWaited) == 0;
    }
    return false;
  }

  void perform(Task task, const Step& step) {
    watched_.clear();
    const Element result = domain_.perform(step.operation, inputs_, watched_);
    for (uint32_t signal : watched_) {
      if (signal >= signal_watchers_.size()) signal_watchers_.resize(signal + 1, kNone);
      watch(signal_watchers_[signal], task);
    }
    if (step.result != kNone) raise(frames_[task.frame].first_cell + step.result, result);
  }

  void run(Task task) {
    const Frame frame = frames_[task.frame];
    const Step& step = frame.code->steps()[task.index];
    inputs_.clear();
    for (Value operand : frame.code->operands(step)) {
      inputs_.push_back(read(frame.first_cell + operand, task));
    }
    const std::span<const Element> inputs = inputs_;
    if (std::ranges::find(inputs, nothing_) != inputs.end()) return;
    if constexpr (StatefulDomain<Domain>) {
      if (must_wait(task, step)) return;
      if (step.kind == Kind::kEffect) return perform(task, step);
    }

    const uint32_t result = frame.first_cell + step.result;
    switch (step.kind) {
      case Kind::kCompute:
        if (cells_[result].element != anything_) {
          raise(result, domain_.evaluate(step.operation, inputs));
        }
        return;
      case Kind::kNarrow:
        return raise(result,
                     domain_.narrow(step.operation, inputs.subspan(1), step.target, inputs[0]));
      case Kind::kCopy: return raise(result, inputs[0]);
      case Kind::kJump: return reach(task.frame, step.target);
      case Kind::kBranch:
        raise(result, domain_.evaluate(step.operation, inputs));
        if (cells_[result].element != nothing_) reach(task.frame, step.target);
        return;
      case Kind::kCall: return call(step.target, inputs, task, result, step.result_count);
      case Kind::kIndirectCall: return call_indirect(step, inputs, task, result);
      case Kind::kReturn:
        for (size_t i = 0; i < inputs.size(); ++i) raise(frame.first_result_cell + i, inputs[i]);
        return;
      case Kind::kEffect: return;
    }
  }

  void call(uint32_t callee, std::span<const Element> arguments, Task caller, uint32_t first_result,
            uint32_t result_count) {
    const uint32_t frame = frame_for(callee, arguments);
    for (uint32_t i = 0; i < result_count; ++i) {
      raise(first_result + i, read(frames_[frame].first_result_cell + i, caller));
    }
  }

  void call_indirect(const Step& step, std::span<const Element> inputs, Task caller,
                     uint32_t first_result) {
    Callees callees;
    domain_.resolve(step.operation, inputs[0], callees);
    for (uint32_t callee : callees.entered) {
      call(callee, inputs.subspan(1), caller, first_result, step.result_count);
    }
    if (!callees.returns_anything) return;
    for (uint32_t i = 0; i < step.result_count; ++i) raise(first_result + i, anything_);
  }

  uint32_t frame_for(uint32_t function, std::span<const Element> arguments) {
    if (std::ranges::all_of(arguments, [&](Element argument) { return argument == anything_; })) {
      return exposed_frame(function);
    }
    uint32_t frame = find_frame(function, arguments);
    if (frame != kNone) return frame;

    Callable& callable = callables_[function];
    const size_t steps = (callable.frame_count + 1) * program_->functions[function].steps().size();
    if (callable.frame_count < kMaxFrames && steps <= kMaxFrameSteps) {
      frame = add_frame(function);
    } else {
      if (callable.shared == kNone) callable.shared = add_frame(function);
      frame = callable.shared;
    }
    pass(frame, arguments);
    return frame;
  }

  uint32_t find_frame(uint32_t function, std::span<const Element> arguments) const {
    const Callable& callable = callables_[function];
    for (uint32_t frame = callable.last; frame != kNone; frame = frames_[frame].next) {
      const auto parameters =
          std::span(cells_).subspan(frames_[frame].first_cell, arguments.size());
      if (std::ranges::equal(arguments, parameters, {}, {}, &Cell::element)) return frame;
    }
    return kNone;
  }

  uint32_t exposed_frame(uint32_t function) {
    uint32_t& frame = callables_[function].exposed;
    if (frame == kNone) {
      frame = add_frame(function);
      for (Value value = 0; value < frames_[frame].code->parameter_count(); ++value) {
        raise(frames_[frame].first_cell + value, anything_);
      }
    }
    return frame;
  }

  uint32_t add_frame(uint32_t function) {
    const FlowFunction& code = program_->functions[function];
    Callable& callable = callables_[function];
    Frame frame{.code = &code, .next = callable.last};
    frame.first_cell = cells_.size();
    for (Literal literal : code.literals()) cells_.push_back({domain_.element(literal)});
    frame.first_result_cell = cells_.size();
    cells_.resize(cells_.size() + code.result_count(), Cell{nothing_});
    frame.first_block_flag = flags_.size();
    frame.first_step_flag = frame.first_block_flag + code.block_count();
    flags_.resize(frame.first_step_flag + code.steps().size());

    callable.last = frames_.size();
    ++callable.frame_count;
    frames_.push_back(frame);
    reach(callable.last, Graph::kEntry);
    return callable.last;
  }

  void pass(uint32_t frame, std::span<const Element> arguments) {
    for (size_t i = 0; i < arguments.size(); ++i)
      raise(frames_[frame].first_cell + i, arguments[i]);
  }

  void reach(uint32_t frame, Block block) {
    if (!std::exchange(flags_[frames_[frame].first_block_flag + block], true)) {
      ready_blocks_.push_back({frame, block});
    }
  }

  Element read(uint32_t index, Task reader) {
    Cell& cell = cells_[index];
    if (cell.element != anything_) watch(cell.first_watcher, reader);
    return cell.element;
  }

  void watch(uint32_t& first_watcher, Task step) {
    if (free_watcher_ == kNone) {
      free_watcher_ = watchers_.size();
      watchers_.push_back({.next = kNone});
    }
    const uint32_t watcher = std::exchange(free_watcher_, watchers_[free_watcher_].next);
    watchers_[watcher] = {step, std::exchange(first_watcher, watcher)};
  }

  void raise(uint32_t index, Element element) {
    Cell& cell = cells_[index];
    const Element joined = domain_.join(cell.element, element);
    if (joined == cell.element) return;
    cell.element = joined;
    wake(cell.first_watcher);
  }

  void wake(uint32_t& first_watcher) {
    while (first_watcher != kNone) {
      const uint32_t watcher = std::exchange(first_watcher, watchers_[first_watcher].next);
      const Task step = watchers_[watcher].step;
      if ((flags_of(step) & kIsStale) == 0) stale_steps_.push_back(step);
      flags_of(step) |= kIsStale;
      watchers_[watcher].next = std::exchange(free_watcher_, watcher);
    }
  }

  Domain& domain_;
  const FlowProgram* program_ = nullptr;
  Element nothing_{};
  Element anything_{};

  std::vector<Callable> callables_;
  std::vector<Frame> frames_;
  /// Each frame's values and results.
  std::vector<Cell> cells_;
  std::vector<uint8_t> flags_;
  std::vector<Watcher> watchers_;
  uint32_t free_watcher_ = kNone;

  std::vector<Task> ready_blocks_;
  std::vector<Task> stale_steps_;
  std::vector<Task> running_steps_;
  std::deque<Task> waiting_steps_;
  std::vector<Element> inputs_;
  /// The first watcher of each of the domain's signals.
  std::vector<uint32_t> signal_watchers_;
  std::vector<uint32_t> watched_;
};

}  // namespace whittle::core
