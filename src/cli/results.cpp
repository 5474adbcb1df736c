#include "cli/results.h"

#include "cli/module_files.h"
#include "cli/text.h"
#include "platform/console.h"
#include "platform/files.h"
#include "support/error.h"

namespace whittle::cli {
namespace {

constexpr std::string_view kReportPage =
#include "report_page.inc"
    ;
constexpr std::string_view kDataMarker = "/*DATA*/";
// A larger page gets no more code, so that a browser can still open it.
constexpr size_t kReportBytesWithCode = 16 << 20;
constexpr const char* kStatsOpening = "{\"modules\":[\n";

void print(const std::string& text) { print_diagnostic(printable(text)); }

std::string remark_line(const std::string& module, const std::string& purpose,
                        const spirv::Remark& remark) {
  const std::string place = remark.line == 0 ? module
                                             : (remark.file.empty() ? module : remark.file) + ":" +
                                                   std::to_string(remark.line);
  return place + purpose + (remark.is_applied ? ": done: " : ": skipped: ") + remark.message +
         " [" + std::string(spirv::name(remark.transform)) + "]\n";
}

std::string warning_line(const std::string& module, const std::string& purpose,
                         const std::string& warning) {
  return "whittle: warning: " + module + purpose + ": " + warning + "\n";
}

void add_to(api::ModuleSize& total, const api::ModuleSize& size) {
  total.bytes += size.bytes;
  total.instructions += size.instructions;
}

/// Each "<" is escaped, so that no text in the data can end the script element that holds it.
std::string report_page(std::string_view json) {
  const size_t marker = kReportPage.find(kDataMarker);
  std::string page(kReportPage.substr(0, marker));
  for (const char letter : json) {
    if (letter == '<') {
      page += "\\u003c";
    } else {
      page += letter;
    }
  }
  return page.append(kReportPage.substr(marker + kDataMarker.size()));
}

}  // namespace

bool Results::prints(const Outcome& outcome) const {
  return !outcome.error.empty() || !outcome.warnings.empty() || command_.prints_stats ||
         command_.prints_times || (command_.prints_remarks && !outcome.findings.remarks.empty());
}

void Results::add(const Outcome& outcome) {
  const api::Findings& findings = outcome.findings;
  const std::string module = input_name(outcome.input);
  const std::string variant = purpose(command_, outcome);
  if (command_.prints_remarks) {
    for (const spirv::Remark& remark : findings.remarks)
      print(remark_line(module, variant, remark));
  }
  if (!findings.time_report.empty()) print(module + variant + ":\n" + findings.time_report);
  for (const std::string& warning : outcome.warnings) print(warning_line(module, variant, warning));
  if (!outcome.error.empty()) print("whittle: error: " + outcome.error + "\n");

  const bool is_first = totals_.succeeded + totals_.failed == 0;
  const char* separator = is_first ? kStatsOpening : ",\n";
  if (command_.prints_stats) print_stats(separator + to_json(outcome, /*with_code=*/false));
  if (!command_.report.empty()) {
    report_rows_ += separator + to_json(outcome, report_rows_.size() < kReportBytesWithCode);
  }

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
  if (!command_.prints_stats && command_.report.empty()) return;
  const std::string opening = totals_.succeeded + totals_.failed == 0 ? kStatsOpening : "";
  const std::string closing = opening + "\n],\"totals\":" + to_json(totals_) + "}\n";
  if (command_.prints_stats) print_stats(closing);
  if (stats_fault_) std::rethrow_exception(stats_fault_);
  if (!command_.report.empty()) write_file(command_.report, report_page(report_rows_ + closing));
}

void Results::print_stats(const std::string& text) {
  const bool is_taken = is_standard_output(command_.output) || is_standard_output(command_.report);
  if (is_taken) return print_diagnostic(text);
  try {
    write_file("-", text);
  } catch (const Error&) {
    stats_fault_ = std::current_exception();
  }
}

}  // namespace whittle::cli
