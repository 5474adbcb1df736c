#include "platform/folders.h"

#include <algorithm>
#include <tuple>

#include "platform/paths.h"
#include "platform/windows/win32.h"
#include "support/ascii.h"

namespace whittle {
namespace {

bool is_native_folder(const std::wstring& path) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

std::error_code make_native_folders(const std::wstring& path) {
  if (is_native_folder(path)) return {};
  const size_t last = path.find_last_not_of(L'\\');
  const size_t separator = path.rfind(L'\\', last);
  if (separator != std::wstring::npos && last != std::wstring::npos) {
    // If this fails, so does the next step, which tells why.
    std::ignore = make_native_folders(path.substr(0, separator + 1));
  }
  if (CreateDirectoryW(path.c_str(), nullptr) != 0) return {};
  const std::error_code cause = last_error();
  // Another thread may have made it meanwhile.
  return is_native_folder(path) ? std::error_code() : cause;
}

FolderEntry::Kind kind_of(const WIN32_FIND_DATAW& entry) {
  // Other reparse points, such as OneDrive's, are folders that hold their own files.
  const bool is_link = (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                       IsReparseTagNameSurrogate(entry.dwReserved0);
  const bool is_real_folder = (entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 && !is_link;
  return is_real_folder ? FolderEntry::Kind::kFolder : FolderEntry::Kind::kOther;
}

}  // namespace

bool is_folder(const std::string& path) { return is_native_folder(native_path(path)); }

bool are_same_folder(const std::string& a, const std::string& b) {
  const auto identity = [](const std::string& path) {
    const std::wstring native = native_path(with_separator(path));
    const std::wstring real = File(native, 0).real_path();
    // Some RAM disks and virtual drives tell no real paths.
    return without_case(real.empty() ? native : real);
  };
  return identity(a) == identity(b);
}

std::error_code make_folders(const std::string& path) {
  return make_native_folders(native_path(path));
}

std::vector<FolderEntry> list_folder(const std::string& path, std::error_code& error) {
  std::vector<FolderEntry> entries;
  WIN32_FIND_DATAW entry{};
  HANDLE search = FindFirstFileExW((native_path(with_separator(path) + "*")).c_str(),
                                   FindExInfoBasic, &entry, FindExSearchNameMatch, nullptr, 0);
  if (search == INVALID_HANDLE_VALUE) {
    // The root of an empty drive has not even "." in it.
    if (GetLastError() != ERROR_FILE_NOT_FOUND) error = last_error();
    return entries;
  }
  do {
    std::string name = to_utf8(entry.cFileName);
    if (name != "." && name != "..") entries.push_back({std::move(name), kind_of(entry)});
  } while (FindNextFileW(search, &entry) != 0);
  if (GetLastError() != ERROR_NO_MORE_FILES) error = last_error();
  FindClose(search);
  return entries;
}

std::optional<std::string> path_below_current_folder(const std::string& path) {
  std::wstring current = native_path(".");
  if (!current.ends_with(L'\\')) current += L'\\';
  const std::wstring full = native_path(path);
  if (full.size() <= current.size() || !without_case(full).starts_with(without_case(current))) {
    return std::nullopt;
  }
  std::string below = to_utf8(full.substr(current.size()));
  std::ranges::replace(below, '\\', '/');
  // Only a path that was given in the \\?\ form can still lead upward.
  if (("/" + below + "/").find("/../") != std::string::npos) return std::nullopt;
  return below;
}

std::string program_name(const std::string& path) {
  std::string name = file_name(path);
  std::ranges::transform(name, name.begin(), ascii_lower);
  return name.ends_with(".exe") ? name.substr(0, name.rfind('.')) : name;
}

}  // namespace whittle
