#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "platform/contents.h"
#include "support/error.h"
#include "support/size_limit.h"

namespace whittle {

inline void require_size_within(size_t max_bytes, uint64_t size, const std::string& path) {
  if (size <= max_bytes) return;
  throw Error(path + " is larger than the limit of " + std::to_string(max_bytes >> 20) + " MiB");
}

/// The bytes of a file, or of standard input for "-". Throws Error, also past `max_bytes`.
std::string read_file(const std::string& path, size_t max_bytes = kMaxFileBytes);

/// Whether `path` is "-" or another name for standard output.
bool is_standard_output(std::string_view path);

/// Throws the Error that `write_file` would for a read-only file, where another program will write.
void refuse_read_only(const std::string& path);

struct WriteOptions {
  /// Otherwise a named pipe that nothing reads is an error.
  bool waits_for_reader = true;
  /// The file that the bytes were made from. If they replace it, a power cut must not lose both.
  const char* source = "";
  /// A regular file that has these bytes already is left alone, even if it is read-only.
  bool only_if_changed = false;
};

/// Writes a file whole or not at all, or standard output. A new file takes the name, unless the old
/// one is empty, cannot be renamed over or is known to be open for writing: that
/// is written in place. Throws Error, also for a read-only file.
void write_file(const std::string& path, Contents bytes, WriteOptions options = {});

/// Whether the path leads to something that is neither a folder, a device nor a pipe.
bool is_regular_file(const std::string& path);

/// Whether the path leads to a regular file that can be read, and has just these bytes.
bool file_holds(const std::string& path, Contents bytes);

/// Whether anything has the name, be it only a dangling link.
bool is_name_taken(const std::string& path);

/// A failure is ignored.
void remove_file(const std::string& path);

}  // namespace whittle
