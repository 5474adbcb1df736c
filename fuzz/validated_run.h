#pragma once

#include <string_view>

#include "api/request.h"

namespace whittle::fuzz {

/// Aborts if Khronos's validator accepts the input but not the result. A refusal is no fault.
void optimize_and_validate(std::string_view binary, const api::Request& request);

}  // namespace whittle::fuzz
