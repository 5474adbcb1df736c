#include "sil/replace/report.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/files.h"

namespace whittle::sil {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KeptFunction, name, place, cause)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModuleReport, module, is_optimizing, functions, replaced, kept,
                                   cause, has_failed, may_need_whole_text)

namespace {

constexpr size_t kMaxCausesShown = 5;

std::string describe(const KeptFunction& function) {
  return function.place.empty() ? function.name
                                : fmt::format("{} at {}", function.name, function.place);
}

std::string list_causes(const std::vector<KeptFunction>& kept, bool is_verbose) {
  std::map<std::string_view, std::vector<const KeptFunction*>> by_cause;
  for (const KeptFunction& function : kept) by_cause[function.cause].push_back(&function);
  std::vector<std::vector<const KeptFunction*>> groups;
  groups.reserve(by_cause.size());
  for (const auto& [cause, group] : by_cause) groups.push_back(group);
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });

  std::string text;
  size_t shown = 0;
  for (const auto& group : groups) {
    if (!is_verbose && &group - groups.data() == kMaxCausesShown) {
      return text + fmt::format("  {} left for other causes, which --verbose lists\n",
                                kept.size() - shown);
    }
    shown += group.size();
    text += fmt::format("  {} left: {}\n", group.size(), group.front()->cause);
    for (const KeptFunction* function : std::span(group).first(is_verbose ? group.size() : 1))
      text += fmt::format("    {}\n", describe(*function));
  }
  return text;
}

}  // namespace

void save_report(const ModuleReport& report, const std::string& folder) {
  // A file's name need not be UTF-8.
  write_file(fmt::format("{}/{}.json", folder, report.module),
             nlohmann::json(report).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::vector<ModuleReport> load_reports(const std::string& folder) {
  std::vector<ModuleReport> reports;
  for (const std::filesystem::directory_entry& file : std::filesystem::directory_iterator(folder))
    reports.push_back(nlohmann::json::parse(read_file(file.path())));
  std::ranges::sort(reports, {}, &ModuleReport::module);
  return reports;
}

std::string summarize(const ModuleReport& report, bool is_verbose) {
  if (!report.cause.empty())
    return fmt::format("{}: replaced no function: {}\n", report.module, report.cause);
  std::string text = fmt::format("{}: replaced {} of {} functions\n", report.module,
                                 report.replaced.size(), report.functions);
  if (is_verbose) {
    for (const std::string& name : report.replaced) text += fmt::format("    {}\n", name);
  }
  if (const size_t others = report.functions - report.replaced.size() - report.kept.size()) {
    text += fmt::format("  {} left: {}\n", others,
                        report.is_optimizing ? "Whittle has nothing to add to swiftc's optimizer"
                                             : "Whittle finds too little to gain");
  }
  return text + list_causes(report.kept, is_verbose);
}

}  // namespace whittle::sil
