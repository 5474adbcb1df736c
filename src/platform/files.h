#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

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
};

/// Writes a file whole or not at all, or standard output. A new file takes the name, unless the old
/// one is empty, cannot be renamed over or is known to be open for writing: that
/// is written in place. Throws Error, also for a read-only file.
void write_file(const std::string& path, std::string_view bytes, WriteOptions options = {});

}  // namespace whittle
