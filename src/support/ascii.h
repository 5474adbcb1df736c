#pragma once

namespace whittle {

/// Unlike std::tolower, it does not depend on the locale.
constexpr char ascii_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace whittle
