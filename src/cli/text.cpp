#include "cli/text.h"

#include <algorithm>

#include "platform/files.h"
#include "support/error.h"

namespace whittle::cli {

std::string read_text(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) {
    throw Error(path + " is binary or UTF-16; save it as UTF-8 text");
  }
  size_t size = 0;
  for (size_t i = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0; i < text.size();
       ++i) {
    if (text[i] != '\r') {
      text[size++] = text[i];
    } else if (text[i + 1] != '\n') {
      text[size++] = '\n';
    }
  }
  text.resize(size);
  return text;
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::optional<std::string_view> take_line(std::string_view& text) {
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = trim(text.substr(0, end));
    text.remove_prefix(end);
    if (!line.empty() && !line.starts_with('#')) return line;
  }
  return std::nullopt;
}

std::string printable(std::string_view text) {
  std::string result(text);
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\n'; };
  std::ranges::replace_if(result, is_control, '?');
  return result;
}

}  // namespace whittle::cli
