#include "sil/standalone/mangling.h"

#include <algorithm>
#include <vector>

#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"

namespace whittle::sil {
namespace {

/// One for each letter that can stand for a word.
constexpr size_t kMaxWords = 26;

bool is_plain(std::string_view name) {
  return std::ranges::all_of(name, [](char c) {
    return is_name_char(c) && c != '$' && static_cast<unsigned char>(c) < 0x80;
  });
}

/// A word that the symbol already has is replaced by its letter, the last such in upper case.
std::string mangle_name(std::string_view name, std::vector<std::string_view>& words) {
  std::string out;
  size_t written = 0;
  size_t last_letter = npos;
  const auto write_until = [&](size_t end) {
    if (end > written)
      out.append(std::to_string(end - written)).append(name, written, end - written);
  };
  for (size_t at = 0; at < name.size();) {
    if (is_digit(name[at]) || name[at] == '_') {
      ++at;
      continue;
    }
    const std::string_view word = name.substr(at, end_of_word(name, at) - at);
    if (const auto known = std::ranges::find(words, word); known != words.end()) {
      write_until(at);
      last_letter = out.size();
      out += static_cast<char>('a' + (known - words.begin()));
      written = at + word.size();
    } else if (word.size() > 1 && words.size() < kMaxWords) {
      words.push_back(word);
    }
    at += word.size();
  }
  write_until(name.size());
  if (last_letter == npos) return out;
  out[last_letter] += 'A' - 'a';
  return "0" + out + (written == name.size() ? "0" : "");
}

}  // namespace

std::string mangle_type(std::span<const NamedContext> path) {
  std::string symbol = "$s";
  std::vector<std::string_view> words;
  for (const auto& [name, keyword] : path) {
    if (!is_plain(name) || std::ranges::count(path, name, &NamedContext::name) > 1) return {};
    symbol += mangle_name(name, words);
    if (!keyword.empty()) symbol += keyword == "struct" ? 'V' : keyword == "enum" ? 'O' : 'C';
  }
  return symbol;
}

bool may_be_file_bound(std::string_view symbol) {
  for (size_t at = symbol.find('L'); at != npos; at = symbol.find('L', at + 1)) {
    const size_t next = symbol.find_first_not_of("0123456789", at + 1);
    if (next != npos && (symbol[next] == '_' || symbol[at + 1] == 'L')) return true;
  }
  return false;
}

}  // namespace whittle::sil
