#include "cli/results.h"

#include "cli/text.h"
#include "platform/console.h"
#include "platform/files.h"

namespace whittle::cli {
namespace {

constexpr const char* kStatsOpening = "{\"modules\":[\n";

void print(const std::string& text) { print_diagnostic(printable(text)); }

void add_to(api::ModuleSize& total, const api::ModuleSize& size) {
  total.bytes += size.bytes;
  total.instructions += size.instructions;
}

}  // namespace

Results::Results(const CommandLine& command) : command_(command) {
  if (!command.manifest.empty()) manifest_.emplace(command);
  if (!command.report.empty()) report_.emplace(command);
}

template <typename Write>
void Results::postponing_fault(const Write& write) {
  try {
    write();
  } catch (const Error&) {
    if (!fault_) fault_ = std::current_exception();
  }
}

bool Results::prints(const Outcome& outcome) const {
  const bool has_remarks = !outcome.findings.remarks.empty() || remarks_.holds_remarks();
  return !outcome.error.empty() || !outcome.warnings.empty() || command_.prints_stats ||
         command_.prints_times || (!command_.printed_remarks.empty() && has_remarks);
}

void Results::add(const Outcome& outcome) {
  const api::Findings& findings = outcome.findings;
  const bool shows_remarks = !command_.printed_remarks.empty();
  const auto place = [&] { return input_name(outcome.input) + outcome.purpose(); };
  if (shows_remarks) remarks_.add(outcome);
  if (!findings.time_report.empty()) print(place() + ":\n" + findings.time_report);
  for (const std::string& warning : outcome.warnings) {
    print("whittle: warning: " + place() + ": " + warning + "\n");
  }
  if (!outcome.error.empty() && !outcome.repeats_error) {
    print("whittle: error: " + outcome.error + "\n");
  }

  if (command_.prints_stats) {
    const bool is_first = totals_.succeeded + totals_.failed == 0;
    print_stats((is_first ? kStatsOpening : ",\n") + to_json(outcome, shows_remarks));
  }
  if (manifest_) manifest_->add(outcome);
  if (report_) report_->add(outcome);

  if (!outcome.error.empty()) {
    ++totals_.failed;
    totals_.unchecked += outcome.is_unchecked ? 1 : 0;
    return;
  }
  ++totals_.succeeded;
  add_to(totals_.before, findings.before);
  add_to(totals_.after, findings.after);
  totals_.cpu_seconds += findings.cpu_seconds;
}

void Results::finish() {
  if (command_.prints_stats) {
    const std::string opening = totals_.succeeded + totals_.failed == 0 ? kStatsOpening : "";
    print_stats(opening + "\n],\"totals\":" + to_json(totals_) + "}\n");
  }
  if (manifest_) postponing_fault([&] { manifest_->write(totals_.skipped); });
  if (report_) postponing_fault([&] { report_->write(totals_); });
  if (fault_) std::rethrow_exception(fault_);
}

void Results::print_stats(const std::string& text) {
  const bool is_taken = is_standard_output(command_.output) ||
                        is_standard_output(command_.report) ||
                        is_standard_output(command_.manifest);
  if (is_taken) return print_diagnostic(text);
  postponing_fault([&] { write_file("-", text); });
}

}  // namespace whittle::cli
