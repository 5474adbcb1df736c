#include "sil/lint/baseline.h"

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/files.h"

namespace whittle::sil::lint {

Baseline::Baseline(const std::string& path) {
  try {
    const nlohmann::ordered_json report = nlohmann::ordered_json::parse(read_file(path));
    if (report.at("version") != kBaselineVersion) {
      throw Error(fmt::format("{}: this baseline has version {}, and Whittle reads version {}",
                              path, report.at("version").dump(), kBaselineVersion));
    }
    for (const nlohmann::ordered_json& finding : report.at("findings"))
      fingerprints_.push_back(finding.at("fingerprint"));
  } catch (const nlohmann::ordered_json::exception& error) {
    const std::string_view cause = error.what();
    throw Error(fmt::format("{}: this is no baseline as --write-baseline makes one: {}", path,
                            cause.substr(cause.find("] ") + 2)));
  }
}

void Baseline::remove_from(std::vector<Finding>& findings, Sources& sources) const {
  std::multiset<std::string> unused(fingerprints_.begin(), fingerprints_.end());
  // The loop's hash only decides which of several equal lines is the known one.
  for (const bool needs_same_loop : {true, false}) {
    std::erase_if(findings, [&](const Finding& finding) {
      std::string wanted = sources.fingerprint(finding);
      if (!needs_same_loop) wanted.resize(wanted.find('-'));
      const auto entry = unused.lower_bound(wanted);
      if (entry == unused.end() || !entry->starts_with(wanted)) return false;
      unused.erase(entry);
      return true;
    });
  }
}

}  // namespace whittle::sil::lint
