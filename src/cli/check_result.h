#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "api/request.h"
#include "support/error.h"

namespace whittle::cli {

/// The input could not be run, so nothing is known about the result.
class UncheckedError : public Error {
 public:
  using Error::Error;
};

/// Runs `whittle check` on a module and on what the request made of it. `flags` are the checker's,
/// separated by spaces. If the two differ, throws an Error that names the transform at fault and
/// the switch that turns it off.
void check_result(std::string_view input, std::span<const uint32_t> output, api::Request request,
                  std::string_view flags);

}  // namespace whittle::cli
