#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/arguments.h"
#include "spirv/validate/validate.h"

namespace whittle::api {

/// How an input is validated.
struct Validation {
  bool is_skipped = false;
  spirv::ValidationOptions options;
  /// If set, its rules apply in place of those of the target environment.
  const spirv::Environment* environment = nullptr;
  /// Set for a caller that was promised Khronos's verdict. It alone then judges a module that is
  /// beyond our coverage, and throws Error if that is not valid.
  std::function<void(std::string_view binary)> khronos;
};

/// spirv-val's options, but for --target-env and --max-id-bound.
std::vector<Option> validator_options();

/// Applies the current argument if it is one of those. Throws Error for a bad value.
bool take_validator_flag(spirv::ValidationOptions& options, Arguments& arguments);

/// The flags that ask spirv-val for these options, each with its value after "=".
std::vector<std::string> validator_flags(const spirv::ValidationOptions& options);

/// Throws an Error that lists the names if there is no such environment.
const spirv::Environment& environment_named(std::string_view name);

/// What `whittle validate` and whittle_validate are asked for.
struct ValidationRequest {
  const spirv::Environment* environment = spirv::find_environment("");
  spirv::ValidationOptions options;

  /// Applies the current argument if it is an option of spirv-val. Throws Error for a bad value.
  bool take_flag(Arguments& arguments);
  /// A module that is newer than whittle gets a violation that says so.
  spirv::Verdict judge(std::string_view binary) const;
};

/// For a verdict without a violation, on a module that uses something beyond our coverage.
std::string partial_verdict_warning(const spirv::Verdict& verdict);

}  // namespace whittle::api
