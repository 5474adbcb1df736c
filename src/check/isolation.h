#pragma once

#include <functional>
#include <span>

#include "check/verdict.h"

namespace whittle::check {

/// Lets a job announce each step that may hang or crash, and what to report if it does.
class Watchdog {
 public:
  struct State;

  explicit Watchdog(State& state) : state_(state) {}

  /// From now on, a crash or a time-out ends the job with this verdict. Its detail is `context`
  /// followed by what happened.
  void begin_step(Verdict verdict, std::string_view context, uint32_t timeout_seconds);

  /// Counts CPU time rather than time on the clock, which suits a software driver on a busy
  /// machine.
  void count_cpu_time() { counts_cpu_time_ = true; }

 private:
  State& state_;
  bool counts_cpu_time_ = false;
};

using Job = std::function<Result(size_t index, Watchdog& watchdog)>;
using Report = std::function<void(size_t index, const Result& result)>;

/// Runs jobs 0 to count - 1 in a child process, and reports each result in this one. Jobs share the
/// child, and so its driver, until one takes it down. An Error from a job is its "not run" result.
void run_isolated(size_t count, const Job& job, const Report& report);

}  // namespace whittle::check
