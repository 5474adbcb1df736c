#include "sil/replace/llvm_text.h"

#include <algorithm>

#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

constexpr bool is_llvm_name_char(char c) { return is_name_char(c) || c == '.' || c == '-'; }

/// LLVM writes a quote inside a string as `\22`, so the next one closes it.
size_t after_llvm_string(std::string_view text, size_t open) {
  return std::min(text.find('"', open + 1), text.size() - 1) + 1;
}

LlvmToken token_at(std::string_view text, size_t at) {
  LlvmToken token = {.sigil = text[at], .start = at, .end = at + 1};
  const bool is_numbered = token.sigil == '#' || token.sigil == '!';
  if (!is_numbered && text.substr(token.end).starts_with('"')) {
    token.end = after_llvm_string(text, token.end);
    token.name = text.substr(at + 2, token.end - at - 3);
    return token;
  }
  const auto belongs = is_numbered ? is_digit : is_llvm_name_char;
  while (token.end < text.size() && belongs(text[token.end])) ++token.end;
  token.name = text.substr(at + 1, token.end - at - 1);
  return token;
}

std::string_view linkage_at(std::string_view text, size_t start) {
  constexpr std::string_view kWords[] = {
      "private ",   "internal ",     "available_externally ",
      "linkonce ",  "linkonce_odr ", "weak ",
      "weak_odr ",  "extern_weak ",  "external ",
      "common ",    "hidden ",       "protected ",
      "appending ", "dso_local ",
  };
  size_t end = start;
  for (;;) {
    const std::string_view word = text.substr(end, text.find(' ', end) + 1 - end);
    if (std::ranges::count(kWords, word) == 0) return text.substr(start, end - start);
    end += word.size();
  }
}

LlvmSymbol read_symbol(std::string_view text) {
  const LlvmToken name = token_at(text, text.find('@'));
  LlvmSymbol symbol = {.name = name.name, .text = text, .is_function = name.start > 0};
  if (symbol.is_function) {
    symbol.linkage = linkage_at(text, text.find(' ') + 1);
    symbol.is_defined = text.starts_with("define ");
  } else {
    symbol.linkage = linkage_at(text, name.end + std::string_view(" = ").size());
    symbol.is_defined = !symbol.linkage.starts_with("extern");
  }
  return symbol;
}

/// `…Tv_`, `…Tv3_r`: a constant that swiftc has taken out of a function.
bool is_outlined_variable(std::string_view name) {
  if (name.ends_with('r')) name.remove_suffix(1);
  if (!name.ends_with('_')) return false;
  name.remove_suffix(1);
  return name.substr(0, name.find_last_not_of("0123456789") + 1).ends_with("Tv");
}

}  // namespace

std::vector<LlvmToken> llvm_tokens(std::string_view text) {
  std::vector<LlvmToken> tokens;
  for (size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '"') {
      at = after_llvm_string(text, at);
    } else if (c == ';') {
      at = text.find('\n', at);
    } else if (c == '@' || c == '%' || c == '#' || c == '!') {
      const LlvmToken token = token_at(text, at);
      if (!token.name.empty()) tokens.push_back(token);
      at = token.end;
    } else {
      ++at;
    }
  }
  return tokens;
}

bool LlvmSymbol::is_local() const {
  return linkage.starts_with("private") || linkage.starts_with("internal");
}

bool LlvmSymbol::has_identity() const {
  // Top-level code that awaits is in a function of this name.
  if (!is_local() || name == "async_Main" || name == "async_MainTu") return true;
  const bool is_forwarder = name.ends_with("TA") || name.ends_with("TATu");
  return name.starts_with("$s") && name.find('.') == npos && !is_forwarder &&
         !is_outlined_variable(name);
}

std::vector<std::string_view> LlvmSymbol::references() const {
  std::vector<std::string_view> names;
  for (const LlvmToken& token : llvm_tokens(text)) {
    if (token.sigil == '@' && token.name != name) names.push_back(token.name);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

LlvmModule::LlvmModule(std::string text) : text_(std::move(text)) {
  for (std::string_view rest = text_; !rest.empty();) {
    const size_t end = rest.starts_with("define ") ? rest.find("\n}\n") + 2 : rest.find('\n');
    const std::string_view item = rest.substr(0, end);
    rest.remove_prefix(std::min(item.size() + 1, rest.size()));
    if (item.empty() || item.starts_with(';')) continue;
    if (item.starts_with('@') || item.starts_with("define ") || item.starts_with("declare ")) {
      symbols.push_back(read_symbol(item));
      positions_.emplace(symbols.back().name, symbols.size() - 1);
    } else if (item.starts_with('%')) {
      types.push_back(item);
    } else if (item.starts_with("attributes ")) {
      attribute_groups.push_back(item);
    } else if (item.starts_with('!')) {
      (is_digit(item[1]) ? metadata : named_metadata).push_back(item);
    } else {
      preamble.push_back(item);
    }
  }
}

const LlvmSymbol* LlvmModule::find(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? nullptr : &symbols[found->second];
}

LlvmTypes types_of(const LlvmModule& module) {
  LlvmTypes types;
  for (const std::string_view line : module.types) types.emplace(token_at(line, 0).name, line);
  return types;
}

std::unordered_set<std::string_view> find_clashing_types(const LlvmTypes& known,
                                                         const LlvmModule& module) {
  std::unordered_set<std::string_view> clashing;
  const auto clashes = [&](const LlvmToken& token) { return clashing.contains(token.name); };
  for (size_t before = npos; before != clashing.size();) {
    before = clashing.size();
    for (const std::string_view line : module.types) {
      const std::vector<LlvmToken> tokens = llvm_tokens(line);
      const auto namesake = known.find(tokens.front().name);
      if (namesake == known.end() || line.ends_with(" opaque")) continue;
      if (namesake->second != line || std::ranges::any_of(tokens, clashes))
        clashing.insert(tokens.front().name);
    }
  }
  return clashing;
}

}  // namespace whittle::sil
