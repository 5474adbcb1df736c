#pragma once

// Floats as text, alike under every locale. std::from_chars and std::to_chars would do, but
// Apple's and Android's C++ libraries lack their floating-point forms on systems that are in use.

#include <optional>
#include <string>
#include <string_view>

namespace whittle {

/// The nearest double to digits with an optional point and exponent, which are hexadecimal after
/// "0x". It is infinite if they are too large. There is none for any other text, or for a sign.
std::optional<double> parse_magnitude(std::string_view text);

/// The fewest digits that read back as the same value, with an exponent only where that is shorter.
std::string shortest_decimal(double value);
std::string shortest_decimal(float value);

}  // namespace whittle
