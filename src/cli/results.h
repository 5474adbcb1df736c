#pragma once

#include <exception>
#include <string>

#include "cli/outcome_json.h"

namespace whittle::cli {

/// Tells the user of each outcome: errors, remarks, times, statistics and the report.
class Results {
 public:
  explicit Results(const CommandLine& command) : command_(command) {}

  /// Whether `add` would print anything.
  bool prints(const Outcome& outcome) const;
  void add(const Outcome& outcome);
  void add_skipped(size_t inputs) { totals_.skipped += inputs; }
  /// Closes the statistics and writes the report. Throws Error.
  void finish();
  const Totals& totals() const { return totals_; }

 private:
  void print_stats(const std::string& text);

  const CommandLine& command_;
  Totals totals_;
  std::string report_rows_;
  /// It waits for the end, so that the modules are still written.
  std::exception_ptr stats_fault_;
};

}  // namespace whittle::cli
