#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace whittle::api {

/// A list of arguments, and a place in it.
class Arguments {
 public:
  explicit Arguments(std::span<const char* const> words) : words_(words) {}

  bool at_end() const { return words_.empty(); }
  /// Moves to the next argument, and returns all of it.
  std::string_view next();
  std::string_view word() const { return word_; }
  /// The argument up to its first "=".
  std::string_view flag() const { return word_.substr(0, word_.find('=')); }
  /// What follows "=", if anything.
  std::string_view attached_value() const;
  /// What follows "=", or else the next argument. Throws Error if that is missing or empty.
  std::string_view value();

 private:
  std::span<const char* const> words_;
  std::string_view word_;
};

/// A flag that is not a pass.
struct Option {
  std::string_view flag;
  std::string_view syntax;  ///< Of its value, if it takes one.
  std::string_view summary;
};

/// "; did you mean 'x'?", or nothing if no name is near.
std::string suggestion(std::string_view typed, std::span<const std::string_view> names);

/// Throws an Error for an argument that is none of the options, and suggests the nearest.
[[noreturn]] void refuse_option(std::string_view argument, std::span<const Option> options);

/// A whole number, in decimal or after "0x". Throws an Error that names `flag`.
uint32_t parse_count(std::string_view flag, std::string_view text, uint32_t least, uint32_t most);

}  // namespace whittle::api
