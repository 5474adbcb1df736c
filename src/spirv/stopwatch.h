#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <utility>

#include "spirv/settings.h"

namespace whittle::spirv {

/// Charges wall time to one transform at a time. The forward walk changes between transforms for
/// each instruction, and a thread's CPU clock would cost a system call each time.
class Stopwatch {
 public:
  /// Charges the time from now on to `next`, or to none. Returns what was charged until now.
  std::optional<Transform> switch_to(std::optional<Transform> next) {
    const Clock::time_point now = Clock::now();
    if (current_) totals_[static_cast<size_t>(*current_)] += now - since_;
    since_ = now;
    return std::exchange(current_, next);
  }

  double seconds(Transform transform) const {
    return std::chrono::duration<double>(totals_[static_cast<size_t>(transform)]).count();
  }

  /// The transforms that were switched on, whether or not they found work.
  TransformSet enabled;

 private:
  using Clock = std::chrono::steady_clock;

  std::array<Clock::duration, kTransformCount> totals_{};
  std::optional<Transform> current_;
  Clock::time_point since_;
};

/// Charges its own lifetime to a transform, if there is a stopwatch.
class TimedScope {
 public:
  TimedScope(Stopwatch* stopwatch, Transform transform) : stopwatch_(stopwatch) {
    if (stopwatch_ != nullptr) [[unlikely]] {
      outer_ = stopwatch_->switch_to(transform);
    }
  }
  TimedScope(const TimedScope&) = delete;
  TimedScope& operator=(const TimedScope&) = delete;
  ~TimedScope() {
    if (stopwatch_ != nullptr) [[unlikely]] {
      stopwatch_->switch_to(outer_);
    }
  }

 private:
  Stopwatch* stopwatch_;
  std::optional<Transform> outer_;
};

}  // namespace whittle::spirv
