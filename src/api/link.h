#pragma once

#include "api/request.h"
#include "spirv/link/link.h"

namespace whittle::api {

/// Links the inputs, and runs the request on the result. Throws Error.
std::vector<uint32_t> link(std::span<const spirv::LinkInput> inputs,
                           const spirv::LinkOptions& options, const Request& request);

}  // namespace whittle::api
