#include "platform/file_identity.h"

#include <sys/stat.h>

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <filesystem>

#include "platform/posix/extensions.h"
#include "support/utf8.h"

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace whittle {
namespace {

namespace fs = std::filesystem;

/// Where `path` leads from `start`, which holds no links. Unlike `weakly_canonical` this follows
/// dangling links, and goes on after a missing folder, which the batch may make.
fs::path follow_links(fs::path start, const fs::path& path, int& links_left) {
  for (const fs::path& part : path) {
    if (part.empty()) continue;
    fs::path next = (start / part).lexically_normal();
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(next, is_no_link);
    start =
        is_no_link || --links_left < 0 ? std::move(next) : follow_links(start, target, links_left);
  }
  return start;
}

fs::path follow_links(const fs::path& start, const fs::path& path) {
  int links_left = kMaxLinks;
  return follow_links(start, path, links_left);
}

std::string inode_of(const struct stat& status) {
  return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
}

/// A name, spelt as the file system in or above `folder` compares it.
std::string comparable(std::string_view name, const fs::path& folder) {
  if (!ignores_case(folder)) return std::string(name);
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
  std::string lower;
  while (!name.empty()) {
    const wint_t letter = take_character(name).value_or(kReplacementCharacter);
    append_character(lower, unicode != nullptr ? towlower_l(letter, unicode) : towlower(letter));
  }
  return lower;
}

/// The inode of the nearest folder that exists, and the names that lead down from it.
std::string identify_folder(fs::path folder) {
  std::string names;
  struct stat status{};
  while (stat((folder / ".").c_str(), &status) != 0 && folder.has_relative_path()) {
    if (folder.has_filename()) names.insert(0, "/" + folder.filename().string());
    folder = folder.parent_path();
  }
  return inode_of(status) + comparable(names, folder);
}

}  // namespace

std::optional<std::string> FileIdentifier::identify(const std::string& path_text) {
  const fs::path path = path_text;
  if (const fs::path folder = path.parent_path(); folder.native() != last_folder_) {
    last_folder_ = folder;
    resolved_folder_ = follow_links(".", folder);
    folder_identity_ = identify_folder(resolved_folder_);
  }
  const fs::path folder = resolved_folder_;
  const fs::path file = folder / path.filename();
  struct stat status{};
  bool exists = lstat(file.c_str(), &status) == 0;
  const bool is_link = exists && S_ISLNK(status.st_mode);
  if (is_link) exists = stat(file.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) return std::nullopt;
  if (exists && status.st_nlink <= 1) return inode_of(status);
  if (!is_link) return folder_identity_ + "/" + comparable(path.filename().native(), folder);
  const fs::path target = follow_links(folder, path.filename());
  return identify_folder(target.parent_path()) + "/" +
         comparable(target.filename().native(), target.parent_path());
}

bool is_new_and_keeps_names_apart(const std::string& folder) {
  const fs::path path = folder;
  std::error_code ignored;
  return !exists(symlink_status(path, ignored)) && std::ranges::count(path, fs::path("..")) == 0 &&
         !ignores_case(path);
}

}  // namespace whittle
