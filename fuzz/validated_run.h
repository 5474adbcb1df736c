#pragma once

#include <string_view>

#include "api/run.h"

namespace whittle::fuzz {

/// Aborts if Khronos's validator accepts the input but not the result. A refusal is no fault.
void optimize_and_validate(std::string_view binary, const api::Request& request,
                           const api::Watch& watch = {});

/// The same for a prepared shader, whose first constants all get `value`.
void specialize_and_validate(std::string_view binary, const api::Request& request, uint32_t value);

}  // namespace whittle::fuzz
