#include "platform/folders.h"

#include <sys/stat.h>

#include <filesystem>

#include "platform/paths.h"

namespace whittle {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

bool are_same_folder(const std::string& a, const std::string& b) {
  std::error_code is_missing;
  return fs::equivalent(a, b, is_missing);
}

std::error_code make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return error;
}

std::vector<FolderEntry> list_folder(const std::string& path, std::error_code& error) {
  using enum FolderEntry::Kind;
  std::vector<FolderEntry> entries;
  for (fs::directory_iterator at(path, error), end; at != end; at.increment(error)) {
    std::error_code is_gone;
    const bool is_real_folder = !at->is_symlink(is_gone) && at->is_directory(is_gone);
    const auto kind = is_real_folder ? kFolder : at->is_other(is_gone) ? kSpecial : kOther;
    entries.push_back({at->path().filename(), kind});
  }
  return entries;
}

std::optional<std::string> path_below_current_folder(const std::string& path) {
  const fs::path normal = fs::path(path).lexically_normal();
  const fs::path relative =
      normal.is_absolute() ? normal.lexically_relative(fs::current_path()) : normal;
  if (relative.empty() || *relative.begin() == ".." || relative == ".") return std::nullopt;
  return relative.string();
}

std::string program_name(const std::string& path) { return file_name(path); }

}  // namespace whittle
