#pragma once

#include <string>
#include <vector>

#include "sil/lint/target.h"

namespace whittle::sil::lint {

struct PackageOptions {
  std::vector<std::string> targets;  ///< Empty for all but the tests.
  std::string scratch_path;
  std::vector<std::string> swiftpm_flags;
  size_t jobs = 0;  ///< Zero for one on each core.
};

/// Has SwiftPM make a release build that leaves the optimized SIL of each module behind, and
/// returns the package's own Swift targets. The build has its own folder, so the user's stays as it
/// is. Throws Error.
std::vector<Target> build_package(const std::string& folder, const PackageOptions& options,
                                  const std::vector<std::string>& swiftc_flags,
                                  bool shows_progress);

}  // namespace whittle::sil::lint
