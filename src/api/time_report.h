#pragma once

#include <string>
#include <string_view>

namespace whittle::api {

/// The CPU time that the calling thread has used.
double thread_seconds();

/// A table of what each stage of one run cost its thread.
class TimeReport {
 public:
  TimeReport();

  /// Charges `stage` with all since the last row or `restart`.
  void add_row(std::string_view stage);
  void restart() { last_ = now(); }
  const std::string& text() const { return text_; }

 private:
  struct Usage {
    double cpu;
    double wall;
    long peak_kilobytes;
    long page_faults;
  };
  static Usage now();

  std::string text_;
  Usage last_;
};

}  // namespace whittle::api
