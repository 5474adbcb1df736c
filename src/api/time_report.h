#pragma once

#include <string>
#include <string_view>

#include "platform/resources.h"
#include "spirv/stopwatch.h"

namespace whittle::api {

/// A table of what each stage of one run cost its thread.
class TimeReport {
 public:
  TimeReport();

  /// Charges `stage` with all since the last row or `restart`, and adds a row below it for each
  /// transform that the stopwatch has seen.
  void add_row(std::string_view stage);
  spirv::Stopwatch& stopwatch() { return stopwatch_; }
  void restart() { last_ = now(); }
  const std::string& text() const { return text_; }

 private:
  struct Usage {
    double cpu;
    double wall;
    MemoryUse memory;
  };
  static Usage now();

  std::string text_;
  Usage last_;
  spirv::Stopwatch stopwatch_;
};

}  // namespace whittle::api
