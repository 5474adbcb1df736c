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

bool Lines::join_continuations() {
  const char* first = code_.data();
  int open = open_parentheses_;
  while (open > 0 || code_.ends_with(',')) {
    Lines next = *this;
    if (!next.advance() || next.code_.empty() || next.code_.starts_with('}')) return false;
    open += next.open_parentheses_;
    *this = next;
    code_ = std::string_view(first, code_.data() + code_.size());
  }
  return true;
}

}  // namespace whittle::sil
