#pragma once

// A path is UTF-8 text on Windows, and any bytes elsewhere. Slashes part its names everywhere.

#include <optional>
#include <string>
#include <string_view>

namespace whittle {

#ifdef _WIN32
/// What may come before a file's name. The colon is that of a drive, as in C:a.spv.
inline constexpr std::string_view kSeparators = "/\\:";
inline constexpr std::string_view kForbiddenInNames = "/\\:*?\"<>|";
#else
inline constexpr std::string_view kSeparators = "/";
inline constexpr std::string_view kForbiddenInNames = "/";
#endif

/// Empty if the path ends in a separator.
inline std::string file_name(const std::string& path) {
  return path.substr(path.find_last_of(kSeparators) + 1);
}

/// All before the file's name, so it is empty or ends in a separator.
inline std::string folder_of(const std::string& path) {
  return path.substr(0, path.find_last_of(kSeparators) + 1);
}

/// The path of a folder, ready for a name to be appended.
inline std::string with_separator(const std::string& path) {
  return file_name(path).empty() ? path : path + '/';
}

/// The names that lead down from the current folder to `path`, unless it lies elsewhere.
std::optional<std::string> path_below_current_folder(const std::string& path);

/// What a program that was started by `path` is called, such as "spirv-opt".
std::string program_name(const std::string& path);

}  // namespace whittle
