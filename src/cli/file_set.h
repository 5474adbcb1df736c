#pragma once

#include <span>
#include <string>

namespace whittle::cli {

struct FileToWrite {
  std::string path;
  std::string bytes;
  std::string source;  ///< The file that the bytes were made from.
};

/// Writes files that are of use only together. If one cannot be written, those before it are put
/// back as they were. Throws Error.
void write_all_or_none(std::span<const FileToWrite> files, bool only_if_changed);

}  // namespace whittle::cli
