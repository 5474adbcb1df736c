#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Small tools for taking apart bracketed text, which is how SIL spells types and declarations.
/// The brackets are (), [], {} and <>. The arrow `->` and quoted text hold none.
namespace whittle::sil {

inline constexpr size_t npos = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Bytes past ASCII count, for names such as τ_0_0.
constexpr bool is_name_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// Opens a string literal, or a name in backticks, which may hold any punctuation.
constexpr bool is_quote(char c) { return c == '"' || c == '`'; }

constexpr bool is_opener(char c) { return c == '(' || c == '[' || c == '{' || c == '<'; }

constexpr bool is_closer_at(std::string_view text, size_t at) {
  const char c = text[at];
  return c == ')' || c == ']' || c == '}' || (c == '>' && (at == 0 || text[at - 1] != '-'));
}

std::string_view trim(std::string_view text);

/// The run of name characters that starts at `at`.
std::string_view name_at(std::string_view text, size_t at);

/// The place after the quoted text that opens at `at`, or npos.
size_t skip_quoted(std::string_view text, size_t at);

/// The place after the bracket that matches the one at `at`, or npos.
size_t skip_group(std::string_view text, size_t at);

/// The first `needle` outside all brackets, or npos.
size_t find_outside(std::string_view text, std::string_view needle, size_t from = 0);

/// The trimmed items of a list, split at the commas outside all brackets.
std::vector<std::string_view> split_list(std::string_view text);

/// Removes `prefix` and the spaces after it, if `text` starts with it.
bool consume(std::string_view& text, std::string_view prefix);

/// Removes the bracketed group that `text` starts with, and returns what is inside it.
std::string_view take_group(std::string_view& text);

/// Removes the attribute, such as `@convention(thin)`, that `text` starts with, and returns it.
std::string_view take_attribute(std::string_view& text);

/// Whether `name` occurs in `text` as a whole name.
bool mentions(std::string_view text, std::string_view name);

void replace_all(std::string& text, std::string_view from, std::string_view to);

}  // namespace whittle::sil
