#include "sil/ir/scan.h"

#include <algorithm>

namespace whittle::sil {

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view name_at(std::string_view text, size_t at) {
  if (at >= text.size()) return {};
  size_t end = at;
  while (end < text.size() && is_name_char(text[end])) ++end;
  return text.substr(at, end - at);
}

size_t skip_quoted(std::string_view text, size_t at) {
  const char quote = text[at];
  for (++at; at < text.size(); ++at) {
    if (text[at] == quote) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return npos;
}

size_t skip_group(std::string_view text, size_t at) {
  int depth = 0;
  while (at < text.size()) {
    if (is_quote(text[at])) {
      at = skip_quoted(text, at);
      continue;
    }
    if (is_opener(text[at])) ++depth;
    if (is_closer_at(text, at) && --depth == 0) return at + 1;
    ++at;
  }
  return npos;
}

size_t find_outside(std::string_view text, std::string_view needle, size_t from) {
  for (size_t at = from; at < text.size();) {
    if (text[at] == needle.front() && text.substr(at).starts_with(needle)) return at;
    if (is_quote(text[at])) {
      at = skip_quoted(text, at);
    } else if (is_opener(text[at])) {
      at = skip_group(text, at);
    } else {
      ++at;
    }
  }
  return npos;
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  text = trim(text);
  while (!text.empty()) {
    const size_t comma = find_outside(text, ",");
    items.push_back(trim(text.substr(0, comma)));
    if (comma == npos) break;
    text.remove_prefix(comma + 1);
  }
  return items;
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

std::string_view take_group(std::string_view& text) {
  if (text.empty()) return {};
  const size_t end = skip_group(text, 0);
  const std::string_view inside = text.substr(1, end == npos ? npos : end - 2);
  text = trim(text.substr(std::min(end, text.size())));
  return inside;
}

std::string_view take_attribute(std::string_view& text) {
  size_t end = 1 + name_at(text, 1).size();
  if (end < text.size() && text[end] == '(') end = std::min(skip_group(text, end), text.size());
  const std::string_view attribute = text.substr(0, end);
  text = trim(text.substr(end));
  return attribute;
}

bool mentions(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); at != npos; at = text.find(name, at + 1)) {
    const bool starts = at == 0 || text[at - 1] == '$' || !is_name_char(text[at - 1]);
    if (starts && name_at(text, at) == name) return true;
  }
  return false;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  size_t at = text.find(from);
  if (at == npos) return;
  std::string result;
  size_t done = 0;
  for (; at != npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  text = result.append(text, done);
}

}  // namespace whittle::sil
