#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace whittle {

inline constexpr size_t kMaxFileBytes = size_t{256} << 20;

/// The bytes of a file, or of standard input for "-". Throws Error, also past `max_bytes`.
std::string read_file(const std::string& path, size_t max_bytes = kMaxFileBytes);

/// Writes a file whole or not at all, or standard output for "-". Throws Error.
void write_file(const std::string& path, std::string_view bytes);

}  // namespace whittle
