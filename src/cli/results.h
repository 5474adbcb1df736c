#pragma once

#include <exception>
#include <optional>
#include <string>

#include "cli/manifest.h"
#include "cli/outcome_json.h"
#include "cli/remarks.h"
#include "cli/report.h"

namespace whittle::cli {

/// Tells the user of each outcome: errors, remarks, times, statistics, the manifest and the report.
class Results {
 public:
  explicit Results(const CommandLine& command);

  /// Whether `add` would print anything.
  bool prints(const Outcome& outcome) const;
  void add(const Outcome& outcome);
  void add_skipped(size_t inputs) { totals_.skipped += inputs; }
  /// Follows the last outcome, if there are variants.
  void print_held_remarks() { remarks_.print_held(); }
  /// Closes the statistics, and writes the manifest and the report. Throws Error.
  void finish();
  const Totals& totals() const { return totals_; }

 private:
  void print_stats(const std::string& text);
  template <typename Write>
  void postponing_fault(const Write& write);

  const CommandLine& command_;
  Totals totals_;
  RemarkPrinter remarks_;
  std::optional<Manifest> manifest_;
  std::optional<Report> report_;
  /// The first failure to write. It waits for the end, so that the other files are still written.
  std::exception_ptr fault_;
};

}  // namespace whittle::cli
