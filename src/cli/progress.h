#pragma once

#include <chrono>
#include <cstddef>

#include "cli/outcome_json.h"

namespace whittle::cli {

/// A batch's progress bar and closing summary, shown only if standard error is a terminal.
class Progress {
 public:
  explicit Progress(size_t total);

  void show(size_t done);
  /// Frees the line for other text.
  void hide();
  void summarize(const Totals& totals);

 private:
  using Clock = std::chrono::steady_clock;

  const size_t total_;
  const bool is_terminal_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_;
  size_t shown_width_ = 0;
};

}  // namespace whittle::cli
