#pragma once

#include <optional>
#include <string>

namespace whittle {

/// Tells which paths lead to one file, through symbolic links, mounts and differences in case, even
/// if the file or its folders do not exist yet. It remembers the last folder, since files come a
/// folder at a time.
class FileIdentifier {
 public:
  /// Two paths have the same identity if writing to one changes what the other holds. Hard links
  /// differ, since `write_file` replaces only the one that it is given. Devices and pipes have
  /// none.
  std::optional<std::string> identify(const std::string& path);

 private:
  std::optional<std::string> last_folder_;
  std::string resolved_folder_;
  std::string folder_identity_;
};

/// Whether the folder does not exist yet, and once made, will give each name a file of its own.
bool is_new_and_keeps_names_apart(const std::string& folder);

}  // namespace whittle
