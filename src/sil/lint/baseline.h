#pragma once

#include <string>
#include <vector>

#include "sil/lint/finding.h"
#include "sil/lint/sources.h"

namespace whittle::sil::lint {

/// Users keep baselines, so a change to the fingerprints needs a new version that reads the old.
inline constexpr int kBaselineVersion = 1;

/// The findings that a user has accepted: a JSON report, of which only the fingerprints are read.
class Baseline {
 public:
  /// Throws Error.
  explicit Baseline(const std::string& path);

  /// Each entry excuses one finding, so a second line that reads the same is new.
  void remove_from(std::vector<Finding>& findings, Sources& sources) const;

 private:
  std::vector<std::string> fingerprints_;
};

}  // namespace whittle::sil::lint
