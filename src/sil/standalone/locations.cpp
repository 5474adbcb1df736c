#include "sil/standalone/locations.h"

#include <fmt/core.h>

#include "sil/ir/scan.h"

namespace whittle::sil {

std::string location_from(Lines lines) {
  if (!lines.raw().starts_with("sil ") && !lines.code().starts_with("bb") &&
      lines.code().find('%') == npos) {
    return {};
  }
  do {
    const std::string_view code = lines.code();
    const size_t open = code.find('"', code.rfind(", loc "));
    const size_t close = open == npos ? npos : skip_quoted(code, open);
    if (close == npos || code.substr(close).starts_with(":0:")) continue;
    return fmt::format("{}{}", code.substr(open + 1, close - open - 2), code.substr(close));
  } while (lines.advance() && !lines.code().starts_with('}'));
  return {};
}

Lines header_of_function(std::string_view symbol, std::string_view sil) {
  const std::string header = fmt::format("@{} : $", symbol);
  for (Lines lines(sil); lines.advance();) {
    if (lines.raw().starts_with("sil ") && lines.raw().find(header) != npos) return lines;
  }
  return Lines("");
}

std::string location_of_function(std::string_view symbol, std::string_view sil) {
  const Lines header = header_of_function(symbol, sil);
  return header.code().ends_with('{') ? location_from(header) : std::string();
}

std::string location_of_entry(std::string_view entry, std::string_view sil) {
  const size_t at = entry.rfind("@$s");
  return at == npos ? std::string() : location_of_function(name_at(entry, at + 1), sil);
}

}  // namespace whittle::sil
