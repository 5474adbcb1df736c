#pragma once

#include <string>
#include <vector>

#include "platform/linux/process.h"

namespace whittle::sil {

/// What swiftc prints of a whole module is far larger than the usual input file.
inline constexpr size_t kMaxModuleBytes = size_t{2} << 30;

struct SwiftOptions {
  std::vector<std::string> sources;
  std::string module_name = "main";
  std::vector<std::string> swiftc_flags;  ///< For every run of swiftc.
};

/// Runs swiftc, by default from the PATH. Throws Error if there is none.
ProcessResult run_swiftc(std::vector<std::string> arguments, std::string compiler = "swiftc");

/// The path, spelled so that swiftc takes it neither for a flag nor for a response file.
std::string as_operand(const std::string& path);

/// Runs swiftc with the user's flags, and these after them.
ProcessResult run_on_module(std::vector<std::string> arguments, const SwiftOptions& options,
                            const std::vector<std::string>& inputs, const std::string& output);

}  // namespace whittle::sil
