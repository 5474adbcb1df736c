#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/linux/process.h"

namespace whittle::sil {

/// The real path of a package's folder. Throws Error if it is not one.
std::filesystem::path package_root(const std::string& folder);

/// `swift package edit` is recorded in a build's folder, so ours has to be told of the user's
/// edits.
void follow_edits(const std::filesystem::path& root, const std::filesystem::path& scratch);

/// Runs `swift COMMAND`. Throws Error if it fails.
ProcessResult run_swiftpm(const std::string& command, std::vector<std::string> arguments,
                          bool shows_progress);

}  // namespace whittle::sil
