#pragma once

// Which inputs a run takes: the valid ones, and those that its passes exist to mend.

#include <string_view>

#include "api/request.h"

namespace whittle::api {

struct Admission {
  spirv::ReadOptions reading;
  /// The input is not valid, but a pass may mend it. The result then has to be valid in its place.
  bool needs_repair = false;
};

/// Validates an input as the request says. Throws Error, or spirv::NewerModule.
Admission admit(std::string_view binary, const Request& request);

/// Throws Error unless the result of a repair is valid.
void check_repaired(std::string_view binary, const Request& request);

}  // namespace whittle::api
