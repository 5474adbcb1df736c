#pragma once

#include <string>
#include <system_error>
#include <vector>

namespace whittle {

struct FolderEntry {
  /// A link to a folder is no folder, so that a walk cannot go round in circles. Pipes, sockets
  /// and devices are special.
  enum class Kind { kFolder, kSpecial, kOther };

  std::string name;
  Kind kind;
};

bool is_folder(const std::string& path);
bool are_same_folder(const std::string& a, const std::string& b);

/// Makes the folder and those above it, unless they exist.
std::error_code make_folders(const std::string& path);

/// The entries come in no particular order.
std::vector<FolderEntry> list_folder(const std::string& path, std::error_code& error);

}  // namespace whittle
