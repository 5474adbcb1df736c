#include "spirv/arguments.h"

#include <charconv>
#include <cmath>

#include "support/decimal.h"
#include "support/float_environment.h"

namespace whittle::spirv {
namespace {

template <typename Number>
std::optional<Number> parse_whole(std::string_view text, int base) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

bool is_hexadecimal(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

}  // namespace

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  if (is_hexadecimal(text)) return parse_whole<uint64_t>(text.substr(2), 16);
  return parse_whole<uint64_t>(text, text.starts_with('0') ? 8 : 10);
}

std::optional<uint32_t> parse_word(std::string_view text) {
  const std::optional<uint64_t> number = parse_unsigned(text);
  if (!number || *number > UINT32_MAX) return std::nullopt;
  return static_cast<uint32_t>(*number);
}

std::optional<uint32_t> parse_count(std::string_view text) {
  return parse_whole<uint32_t>(text, 10);
}

std::optional<double> parse_real(std::string_view text) {
  const DefaultFloatEnvironment float_environment;
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> magnitude = parse_magnitude(text);
  if (!magnitude || std::isinf(*magnitude)) return std::nullopt;
  return is_negative ? -*magnitude : *magnitude;
}

std::vector<std::string_view> split_at_blanks(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n\f\v";
  std::vector<std::string_view> words;
  for (size_t at = text.find_first_not_of(kBlanks); at != std::string_view::npos;) {
    const size_t end = text.find_first_of(kBlanks, at);
    words.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(kBlanks, end);
  }
  return words;
}

std::optional<std::pair<std::string_view, std::string_view>> split_at(std::string_view text,
                                                                      char separator) {
  const size_t at = text.find(separator);
  if (at == 0 || at == std::string_view::npos || at + 1 == text.size()) return std::nullopt;
  return std::pair(text.substr(0, at), text.substr(at + 1));
}

std::optional<std::vector<NumberPair>> parse_pairs(std::string_view text) {
  std::vector<NumberPair> pairs;
  for (std::string_view word : split_at_blanks(text)) {
    const auto halves = split_at(word, ':');
    if (!halves) return std::nullopt;
    const std::optional<uint32_t> first = parse_word(halves->first);
    const std::optional<uint32_t> second = parse_word(halves->second);
    if (!first || !second) return std::nullopt;
    pairs.emplace_back(*first, *second);
  }
  return pairs.empty() ? std::nullopt : std::optional(pairs);
}

}  // namespace whittle::spirv
