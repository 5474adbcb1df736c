#pragma once

// What a system may have beyond POSIX. linux/extensions.cpp has the fast paths, and
// posix/no_extensions.cpp does without them.

#include <string>

#include "platform/posix/descriptor.h"

namespace whittle {

/// The most symbolic links that Linux follows in one path. Other systems follow fewer.
inline constexpr int kMaxLinks = 40;

/// Opens a new file that has no name yet, or returns -1.
int open_unnamed_file(const std::string& folder);
bool give_name(const Descriptor& unnamed, const std::string& path);

/// Makes two files trade their names, if both exist and the file system can.
bool exchange_names(const std::string& a, const std::string& b);

/// Whether this process may write the file, by its effective ids where the system can tell.
bool may_write(const std::string& path);

/// Whether some process is known to have the file open for writing.
bool is_open_for_writing(const std::string& path);

/// Whether the links in the folder stand for open files, as those in /dev/fd do.
bool holds_descriptor_links(const std::string& folder);

/// Whether names that differ only in case may be one file in this folder, or in the nearest above
/// it that exists.
bool ignores_case(const std::string& folder);

}  // namespace whittle
