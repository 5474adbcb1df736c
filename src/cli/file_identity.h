#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace whittle::cli {

/// Tells which paths lead to one file, through symbolic links and mounts, even if the file or its
/// folders do not exist yet. It remembers the last folder, since files come a folder at a time.
class FileIdentifier {
 public:
  /// Two paths have the same identity if writing to one changes what the other holds. Hard links
  /// differ, since `write_file` replaces only the one that it is given. Devices and pipes have
  /// none.
  std::optional<std::string> identify(const std::filesystem::path& path);

 private:
  std::optional<std::string> last_folder_;
  std::filesystem::path resolved_folder_;
  std::string folder_identity_;
};

}  // namespace whittle::cli
