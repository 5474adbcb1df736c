#pragma once

// Two ways to give a regular file new contents. After a failure each leaves the old contents, and
// returns false with the cause in `errno`.

#include <sys/stat.h>

#include <string>

#include "platform/contents.h"

namespace whittle {

/// Writes a new file and gives it the name `path`, which is no symbolic link. Nobody ever sees a
/// part of it. `old` describes the file that has the name now, or is null. If that file
/// `is_irreplaceable`, the file system is asked to store the new bytes before the new name.
bool write_by_rename(const std::string& path, Contents bytes, const struct stat* old,
                     bool is_irreplaceable);

/// Writes into the existing file, so that its descriptors and mounts show the new contents. A
/// reader may see a part of them, and a file that we may not read is empty after a failure.
bool write_in_place(const std::string& path, Contents bytes);

}  // namespace whittle
