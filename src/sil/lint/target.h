#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sil/lint/finding.h"

namespace whittle::sil::lint {

/// One module to check.
struct Target {
  std::string module_name;
  std::string compiler = "swiftc";
  std::vector<std::string> flags;  ///< With the level of optimization.
  std::vector<std::string> sources;
  /// The sources that get findings: not those that a build has generated.
  std::vector<std::string> own_sources;
  /// A file with its optimized SIL, if a build has left one.
  std::optional<std::string> optimized_sil;
};

/// The flags with which swiftc prints SIL as a check needs it.
inline constexpr std::array kPrintingFlags = {"-Xllvm", "-sil-print-types", "-Xllvm",
                                              "-sil-print-debuginfo"};

struct TargetReport {
  std::vector<Finding> findings;
  size_t functions = 0;
  size_t loops = 0;
  std::vector<std::string>
      skipped;  ///< For each function that was not understood, its name and why.
};

/// Throws Error with swiftc's errors.
TargetReport check_target(const Target& target, Rules rules);

}  // namespace whittle::sil::lint
