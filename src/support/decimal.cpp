#include "support/decimal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>

// Of a number's text, the C library's locale changes only the point. So it is never given one to
// read, and the one that it writes is dropped.

namespace whittle {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";
constexpr std::string_view kHexadecimalDigits = "0123456789abcdefABCDEF";

std::string_view take_run(std::string_view& text, std::string_view letters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

bool take_one_of(std::string_view& text, std::string_view letters) {
  if (text.empty() || letters.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

/// A signed exponent, held far beyond the range of doubles but well within that of an int.
std::optional<int64_t> take_exponent(std::string_view& text) {
  constexpr int64_t kLargest = 1'000'000'000;
  const bool is_negative = text.starts_with('-');
  take_one_of(text, "+-");
  const std::string_view digits = take_run(text, kDecimalDigits);
  if (digits.empty()) return std::nullopt;
  int64_t exponent = 0;
  for (const char digit : digits) exponent = std::min(10 * exponent + (digit - '0'), kLargest);
  return is_negative ? -exponent : exponent;
}

/// The value is the digits, with a point after the first, times ten to the exponent.
struct Scientific {
  std::string digits;
  int exponent;
};

Scientific rounded_to_digits(double magnitude, int count) {
  std::array<char, 48> buffer{};
  std::snprintf(buffer.data(), buffer.size(), "%.*e", count - 1, magnitude);
  const std::string_view text = buffer.data();
  const size_t end = text.rfind('e');
  return {text.front() + std::string(text.substr(end - (count - 1), count - 1)),
          static_cast<int>(std::strtol(&buffer[end + 1], nullptr, 10))};
}

std::string spell(const Scientific& number) {
  const auto& [digits, exponent] = number;
  const std::string power = std::to_string(std::abs(exponent));
  const std::string scientific = digits.substr(0, 1) + (digits.size() > 1 ? "." : "") +
                                 digits.substr(1) + (exponent < 0 ? "e-" : "e+") +
                                 (power.size() < 2 ? "0" : "") + power;
  std::string fixed = std::string(std::max(-exponent, 0), '0') + digits;
  const size_t whole_digits = std::max(exponent, 0) + 1;
  if (fixed.size() > whole_digits) {
    fixed.insert(whole_digits, ".");
  } else {
    fixed.resize(whole_digits, '0');
  }
  return fixed.size() <= scientific.size() ? fixed : scientific;
}

template <typename Real>
std::string shortest(Real value, Real (*read)(const char*, char**)) {
  const std::string sign = std::signbit(value) ? "-" : "";
  if (!std::isfinite(value)) return sign + (std::isnan(value) ? "nan" : "inf");
  for (int count = 1;; ++count) {
    const Scientific number = rounded_to_digits(std::abs(value), count);
    const std::string text = number.digits + "e" + std::to_string(number.exponent - (count - 1));
    if (count == std::numeric_limits<Real>::max_digits10 ||
        read(text.c_str(), nullptr) == std::abs(value)) {
      return sign + spell(number);
    }
  }
}

}  // namespace

std::optional<double> parse_magnitude(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (is_hexadecimal) text.remove_prefix(2);
  const std::string_view letters = is_hexadecimal ? kHexadecimalDigits : kDecimalDigits;
  std::string digits(take_run(text, letters));
  const std::string_view fraction = take_one_of(text, ".") ? take_run(text, letters) : "";
  digits += fraction;
  const std::optional<int64_t> exponent =
      take_one_of(text, is_hexadecimal ? "pP" : "eE") ? take_exponent(text) : 0;
  if (digits.empty() || !exponent || !text.empty()) return std::nullopt;
  const std::string power =
      std::to_string(*exponent - static_cast<int64_t>(fraction.size()) * (is_hexadecimal ? 4 : 1));
  const std::string whole = is_hexadecimal ? "0x" + digits + "p" + power : digits + "e" + power;
  return std::strtod(whole.c_str(), nullptr);
}

std::string shortest_decimal(double value) { return shortest(value, std::strtod); }
std::string shortest_decimal(float value) { return shortest(value, std::strtof); }

}  // namespace whittle
