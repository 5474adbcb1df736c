#pragma once

#include <string>
#include <vector>

#include "sil/driver/swiftc.h"
#include "sil/opt/passes.h"

namespace whittle::sil {

/// `whittle sil build`. Returns the exit status, or throws Error.
struct BuildCommand {
  SwiftOptions swift;  ///< Its one source may be a package's folder.
  std::string output;
  bool is_optimizing = false;
  bool is_quiet = false;
  bool is_verbose = false;
  PassOptions options;
  std::string scratch_path;
  std::vector<std::string> swiftpm_flags;

  bool builds_package() const;
  int run() const;
};

}  // namespace whittle::sil
