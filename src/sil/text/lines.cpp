#include "sil/text/lines.h"

#include <algorithm>

#include "sil/ir/scan.h"

namespace whittle::sil {

bool Lines::advance() {
  const size_t start = number_ == 0 ? 0 : end_ + 1;
  if (start >= text_.size()) return false;
  start_ = start;
  end_ = std::min(text_.find('\n', start_), text_.size());
  ++number_;

  std::string_view line = trim(raw());
  if (in_block_comment_ || line.starts_with("/*")) {
    const size_t close = line.find("*/");
    in_block_comment_ = close == npos;
    line.remove_prefix(in_block_comment_ ? line.size() : close + 2);
  }
  open_parentheses_ = 0;
  size_t at = 0;
  while (at < line.size() && !(line[at] == '/' && line.substr(at).starts_with("//"))) {
    open_parentheses_ += (line[at] == '(') - (line[at] == ')');
    at = is_quote(line[at]) ? skip_quoted(line, at) : at + 1;
  }
  code_ = trim(line.substr(0, at));
  return true;
}

bool Lines::breaks_at_punctuation() const {
  if (code_.ends_with(',') || code_.ends_with('=') || code_.ends_with("->")) return true;
  const size_t next = text_.find_first_not_of(" \t", end_ + 1);
  return next != npos && std::string_view(":,=-${").find(text_[next]) != npos;
}

bool Lines::join_continuations() {
  const char* first = code_.data();
  int open = open_parentheses_;
  while (open > 0 || breaks_at_punctuation()) {
    Lines next = *this;
    if (!next.advance() || next.code_.empty() || next.code_.starts_with('}')) return false;
    open += next.open_parentheses_;
    *this = next;
    code_ = std::string_view(first, code_.data() + code_.size());
  }
  return true;
}

std::string without_block_comments(std::string_view text) {
  std::string code(text);
  size_t depth = 0;
  size_t start = 0;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    // swiftc prints the shape of a pack as a comment, though it is part of the type.
    const bool opens = rest.starts_with("/*") && (depth > 0 || !rest.starts_with("/* shape: "));
    if (opens || (depth > 0 && rest.starts_with("*/"))) {
      if (depth == 0) start = at;
      depth = opens ? depth + 1 : depth - 1;
      code.replace(at, 2, "  ");
      at += 2;
    } else if (depth > 0) {
      if (code[at] != '\n') code[at] = ' ';
      ++at;
    } else if (rest.starts_with("//") || is_quote(rest.front())) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      at += std::min(is_quote(line.front()) ? skip_quoted(line, 0) : npos, line.size());
    } else {
      ++at;
    }
  }
  if (depth > 0) code.replace(start, npos, text.substr(start));
  return code;
}

}  // namespace whittle::sil
