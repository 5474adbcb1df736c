#pragma once

// The values that flags take. A command line spells them, and a library's caller has them ready.

#include <map>
#include <set>
#include <string>
#include <variant>

#include "spirv/arguments.h"

namespace whittle::spirv {

/// The bits of a specialization constant, or text that is read for the constant's type: true or
/// false, an integer, a float, or "bits=LOW,HIGH" with the words of any of them.
using SpecValue = std::variant<std::string, uint64_t>;
/// By SpecId.
using SpecValues = std::map<uint32_t, SpecValue>;

/// What a stage needs from the stage before it.
struct LiveInputs {
  std::set<uint32_t> locations;
  /// Of PointSize, ClipDistance and CullDistance; all other built-ins count as needed.
  std::set<uint32_t> built_ins;
};

/// What stands before and after a separator.
using TextPair = std::pair<std::string, std::string>;

/// The first alternative is for a flag without a value. A keyword is `true`.
using FlagValue = std::variant<std::monostate, bool, uint32_t, double, TextPair,
                               std::vector<NumberPair>, SpecValues, LiveInputs>;

/// The value, or else `fallback` if the flag came without one.
template <typename T>
T value_or(const FlagValue& value, const T& fallback) {
  const T* given = std::get_if<T>(&value);
  return given != nullptr ? *given : fallback;
}

// Each of these reads one syntax, and gives none for text that does not follow it.

std::optional<FlagValue> read_count(std::string_view text);
std::optional<FlagValue> read_positive_count(std::string_view text);
/// A real number that is not negative.
std::optional<FlagValue> read_share(std::string_view text);
/// "1:2 3:4".
std::optional<FlagValue> read_pairs(std::string_view text);
std::optional<FlagValue> read_one_pair(std::string_view text);
/// "1:100 2:0.5". No id may come twice.
std::optional<FlagValue> read_spec_values(std::string_view text);
/// Locations and built-ins by number: "L0 L3 B1".
std::optional<FlagValue> read_live_inputs(std::string_view text);
std::optional<FlagValue> read_text_pair(std::string_view text, char separator);
/// `yes` is true and `no` is false.
std::optional<FlagValue> read_keyword(std::string_view text, std::string_view yes,
                                      std::string_view no = {});

}  // namespace whittle::spirv
