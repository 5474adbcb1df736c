#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace whittle::cli {

/// The hash of FIPS 180-4, as its eight words.
std::array<uint32_t, 8> sha256(std::string_view bytes);

/// The same as `sha256sum` prints it.
std::string sha256_in_hex(std::string_view bytes);

}  // namespace whittle::cli
