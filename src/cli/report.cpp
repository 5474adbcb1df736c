#include "cli/report.h"

#include "platform/files.h"

namespace whittle::cli {
namespace {

constexpr std::string_view kReportPage =
#include "report_page.inc"
    ;
constexpr std::string_view kDataMarker = "/*DATA*/";

// These keep the page small enough for a browser to open at once. When the remarks' room is used
// up, only the modules with code get theirs.
constexpr uint64_t kRoomForCode = 12 << 20;
constexpr uint64_t kRoomForRemarks = 4 << 20;

}  // namespace

uint32_t Report::Table::place_of(std::string json) {
  const auto [entry, is_new] = places_.emplace(std::move(json), static_cast<uint32_t>(size()));
  if (is_new) {
    in_order_.push_back(&entry->first);
    bytes_ += entry->first.size();
  }
  return entry->second;
}

Report::Report(const CommandLine& command) : command_(command) {
  page_.append(kReportPage.substr(0, kReportPage.find(kDataMarker)));
  append_data("{\"modules\":[");
}

void Report::add(const Outcome& outcome) {
  JsonObject row = outcome_object(outcome);
  if (outcome.error.empty() && outcome.binaries) {
    const auto next_number = static_cast<uint32_t>(contents_.size());
    row.add_number("content",
                   contents_.emplace(shortlist_.add(outcome), next_number).first->second);
    if (remarks_.bytes() + remark_lists_.bytes() < kRoomForRemarks) {
      row.add_number("remark_list", remark_list(outcome.findings.remarks));
    }
  }
  append_data((std::exchange(has_rows_, true) ? ",\n" : "\n") + row.text());
}

uint32_t Report::remark_list(const std::vector<spirv::Remark>& remarks) {
  std::string places;
  for (const spirv::Remark& remark : remarks) {
    if (!places.empty()) places += ',';
    places += std::to_string(remarks_.place_of(remark_object(remark).text()));
  }
  return remark_lists_.place_of("[" + places + "]");
}

/// The code is printed only now, so that none is printed in vain.
std::string Report::details() {
  JsonObject by_content;
  const uint64_t earlier_remarks = remarks_.bytes() + remark_lists_.bytes();
  for (const Shortlist::Entry* entry : shortlist_.best_first()) {
    const uint64_t added_remarks = remarks_.bytes() + remark_lists_.bytes() - earlier_remarks;
    if (code_.bytes() + added_remarks >= kRoomForCode) break;
    const auto code_of = [&](const std::string& binary) {
      return code_.place_of(json_string(api::code_of(binary, command_.request)));
    };
    JsonObject detail;
    detail.add_number("code_before", code_of(entry->binaries->input));
    detail.add_number("code_after", code_of(entry->binaries->output));
    detail.add_number("remark_list", remark_list(entry->remarks));
    by_content.add_object(std::to_string(contents_.at(entry->key)), detail);
  }
  return by_content.text();
}

void Report::write(const Totals& totals) {
  append_data("\n],\"totals\":" + to_json(totals) + ",\n\"details\":" + details());
  append_table("remarks", remarks_);
  append_table("remark_lists", remark_lists_);
  append_table("code", code_);
  append_data("}\n");
  page_.append(kReportPage.substr(kReportPage.find(kDataMarker) + kDataMarker.size()));
  write_file(command_.report, page_, {.only_if_changed = command_.writes_only_changes});
}

void Report::append_table(std::string_view key, const Table& table) {
  append_data(",\n" + json_string(key) + ":[");
  for (const std::string* json : table.in_order()) {
    if (json != table.in_order().front()) append_data(",\n");
    append_data(*json);
  }
  append_data("]");
}

/// Each "<" is escaped, so that no text in the data can end the script element that holds it.
void Report::append_data(std::string_view json) {
  for (size_t at = 0; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1)) {
    page_.append(json.substr(0, at));
    page_.append("\\u003c");
  }
  page_.append(json);
}

}  // namespace whittle::cli
