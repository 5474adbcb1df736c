#pragma once

#include <string>
#include <vector>

#include "sil/driver/swiftc.h"
#include "sil/lint/package.h"

namespace whittle::sil::lint {

/// `whittle sil lint`: reports what the loops of the optimized program waste.
struct LintCommand {
  SwiftOptions swift;  ///< Its only source may be a package's folder.
  PackageOptions package;
  std::vector<std::string> rules;  ///< Names of rules, or `all`. Empty for the default.
  bool json = false;
  bool sarif = false;
  bool is_quiet = false;
  std::string output = "-";
  std::string baseline;
  std::string new_baseline;

  /// Gives 1 if there is a finding to report. Throws Error.
  int run() const;
};

}  // namespace whittle::sil::lint
