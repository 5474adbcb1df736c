#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spirv/optimizer.h"
#include "spirv/target_env.h"

namespace whittle::api {

/// The least limit on ids that SPIR-V lets a consumer have.
inline constexpr uint32_t kUniversalIdBound = 0x3FFFFF;

/// A recipe, and what is asked of its result as a whole.
struct Request : spirv::Recipe {
  uint32_t max_id_bound = kUniversalIdBound;
  /// A result that --legalize-hlsl could not make legal is then a warning, and not an error.
  bool allows_illegal_result = false;
  /// On a newer module, --strip-debug then removes what it can, and is not an error.
  bool allows_partial_strip = false;
  /// Gets all that the user should know of a run that goes on.
  std::function<void(const std::string& message)> warn = [](const std::string&) {};

  /// Accepts the types that HLSL compilers leave for legalization.
  void relax_types() { reading.relaxed_types = true; }
};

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

/// The options that `take_flag` knows.
std::span<const Option> shared_options();

/// Applies the current argument if it is a pass or a shared option. Throws Error for a bad value.
bool take_flag(Request& request, Arguments& arguments);

/// "; did you mean 'x'?", or nothing if no name is near.
std::string suggestion(std::string_view typed, std::span<const std::string_view> names);

/// Throws an Error that suggests the nearest pass, shared option or one of `more_options`.
[[noreturn]] void refuse_flag(std::string_view argument, std::span<const Option> more_options = {});

/// A whole number, in decimal or after "0x". Throws an Error that names `flag`.
uint32_t parse_count(std::string_view flag, std::string_view text, uint32_t least, uint32_t most);

bool is_specialization(const spirv::Step& step);

/// Adds steps that freeze constants; each assignment is NAME_OR_ID=VALUE. Then moves all such steps
/// to the front, since other passes may drop the names and constants, and profit from the values.
/// If there is no other step, -O follows them.
void specialize_first(spirv::Recipe& recipe, std::span<const std::string> assignments);

}  // namespace whittle::api
