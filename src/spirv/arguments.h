#pragma once

// The pieces that the values of flags are made of.

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace whittle::spirv {

/// Decimal, hexadecimal after "0x", or octal after "0".
std::optional<uint64_t> parse_unsigned(std::string_view text);
std::optional<uint32_t> parse_word(std::string_view text);
/// Decimal, without a sign.
std::optional<uint32_t> parse_count(std::string_view text);
/// Finite; decimal, or hexadecimal after "0x".
std::optional<double> parse_real(std::string_view text);

std::vector<std::string_view> split_at_blanks(std::string_view text);
/// What stands before and after the first separator, if neither is empty.
std::optional<std::pair<std::string_view, std::string_view>> split_at(std::string_view text,
                                                                      char separator);

using NumberPair = std::pair<uint32_t, uint32_t>;
/// "1:2 3:4". At least one pair.
std::optional<std::vector<NumberPair>> parse_pairs(std::string_view text);

}  // namespace whittle::spirv
