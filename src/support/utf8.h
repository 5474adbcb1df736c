#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace whittle {

inline constexpr uint32_t kReplacementCharacter = 0xFFFD;

constexpr bool is_surrogate(uint32_t code) { return code >= 0xD800 && code < 0xE000; }

/// Takes a character from the start of `text`, which is not empty. If that is no UTF-8, it takes
/// one byte and gives nothing.
inline std::optional<uint32_t> take_character(std::string_view& text) {
  constexpr uint32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  const size_t length = std::countl_one(first);
  if (length == 0) return first;
  if (length == 1 || length > 4 || length - 1 > text.size()) return std::nullopt;
  uint32_t code = first & (0x7F >> length);
  for (const char byte : text.substr(0, length - 1)) {
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    code = code << 6 | (byte & 0x3F);
  }
  if (code < kLeastOfLength[length] || code > 0x10FFFF || is_surrogate(code)) return std::nullopt;
  text.remove_prefix(length - 1);
  return code;
}

inline void append_character(std::string& text, uint32_t code) {
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const uint32_t marker = following == 0 ? 0 : 0xFF80 >> following;
  text += static_cast<char>(marker | code >> 6 * following);
  for (int rest = following - 1; rest >= 0; --rest) {
    text += static_cast<char>(0x80 | (code >> 6 * rest & 0x3F));
  }
}

}  // namespace whittle
