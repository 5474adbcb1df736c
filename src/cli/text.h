#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace whittle::cli {

inline constexpr std::string_view kBlanks = " \t\r\n\v\f";

/// A UTF-8 file without its byte-order mark, and with LF for CRLF. Throws Error, also for UTF-16.
std::string read_text(const std::string& path);

std::string_view trim(std::string_view text);

/// Takes from `text` the next line that is neither blank nor a "#" comment, and trims it.
std::optional<std::string_view> take_line(std::string_view& text);

/// Control characters become "?", so that a name from a file cannot steer the terminal.
std::string printable(std::string_view text);

}  // namespace whittle::cli
