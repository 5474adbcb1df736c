#include "cli/remarks.h"

#include <set>

#include "cli/sha256.h"
#include "cli/text.h"
#include "platform/console.h"

namespace whittle::cli {
namespace {

constexpr size_t kMostNamedVariants = 3;

bool names_source(const spirv::Remark& remark) { return remark.line != 0 && !remark.file.empty(); }

std::string remark_line(const std::string& input, const std::string& purpose,
                        const spirv::Remark& remark) {
  const std::string line = remark.line == 0 ? "" : ":" + std::to_string(remark.line);
  return (names_source(remark) ? remark.file : input_name(input)) + line + purpose +
         (remark.is_applied ? ": done: " : ": skipped: ") + remark.message + " [" +
         std::string(spirv::name(remark.transform)) + "]\n";
}

}  // namespace

void select_remarks(const CommandLine& command, std::vector<spirv::Remark>& remarks) {
  const spirv::TransformSet named = command.printed_remarks;
  std::set<std::string> seen;
  std::vector<spirv::Remark> selected;
  for (spirv::Remark& remark : remarks) {
    if (!named.empty() && !named.contains(remark.transform)) continue;
    if (seen.insert(remark_line("", "", remark)).second) selected.push_back(std::move(remark));
  }
  remarks = std::move(selected);
}

void RemarkPrinter::add(const Outcome& outcome) {
  if (std::exchange(job_, outcome.job) != outcome.job) print_held();
  if (outcome.variant.name.empty()) {
    for (const spirv::Remark& remark : outcome.findings.remarks) {
      print_once(outcome.input, "", remark);
    }
    return;
  }
  Input& input = inputs_[outcome.input];
  ++input.variant_count;
  for (const spirv::Remark& remark : outcome.findings.remarks) {
    const auto [place, is_new] = input.places.emplace(remark_line("", "", remark), held_.size());
    if (is_new) held_.push_back({outcome.input, remark});
    Held& held = held_[place->second];
    if (++held.count <= kMostNamedVariants) held.outputs += (is_new ? "" : ", ") + outcome.output;
  }
}

void RemarkPrinter::print_held() {
  for (const Held& held : held_) {
    const std::string others =
        held.count > kMostNamedVariants
            ? " and " + std::to_string(held.count - kMostNamedVariants) + " more"
            : "";
    const bool is_of_all = held.count == inputs_[held.input].variant_count;
    print_once(held.input, is_of_all ? "" : " (for " + held.outputs + others + ")", held.remark);
  }
  held_.clear();
  inputs_.clear();
}

void RemarkPrinter::print_once(const std::string& input, const std::string& purpose,
                               const spirv::Remark& remark) {
  const std::string line = printable(remark_line(input, purpose, remark));
  if (names_source(remark) && purpose.empty()) {
    const auto hash = sha256(line);
    if (!printed_.insert(uint64_t{hash[0]} << 32 | hash[1])) return;
  }
  print_diagnostic(line);
}

}  // namespace whittle::cli
