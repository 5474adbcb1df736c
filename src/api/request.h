#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/arguments.h"
#include "api/validation.h"
#include "spirv/optimizer.h"
#include "spirv/target_env.h"

namespace whittle::api {

/// The least limit on ids that SPIR-V lets a consumer have.
inline constexpr uint32_t kUniversalIdBound = spirv::ValidationLimits().id_bound;

/// A recipe, and what is asked of its result as a whole.
struct Request : spirv::Recipe {
  Validation validation;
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

/// The options that `take_flag` knows.
std::vector<Option> shared_options();

/// Applies the current argument if it is a pass or a shared option. Throws Error for a bad value.
bool take_flag(Request& request, Arguments& arguments);

/// Throws an Error that suggests the nearest pass, shared option or one of `more_options`.
[[noreturn]] void refuse_flag(std::string_view argument, std::span<const Option> more_options = {});

/// Those of its `validation`, with the ones that its passes imply.
spirv::ValidationOptions validation_options(const Request& request);

/// Returns the place of the last -O or -Os among the steps. If there is none, it adds -O at the
/// end.
size_t add_full_optimization(spirv::Recipe& recipe);

bool is_specialization(const spirv::Step& step);

/// Adds steps that freeze constants; each assignment is NAME_OR_ID=VALUE. Then moves all such steps
/// to the front, since other passes may drop the names and constants, and profit from the values.
/// If there is no other step, -O follows them.
void specialize_first(spirv::Recipe& recipe, std::span<const std::string> assignments);

}  // namespace whittle::api
