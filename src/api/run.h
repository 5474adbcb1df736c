#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/request.h"

namespace whittle::api {

/// Optimizes, and then keeps three promises about the whole result: its ids stay within the bound,
/// -Os adds no bytes, and after --legalize-hlsl it is legal. Throws Error. `parsed` may be what
/// reading the binary gives; a copy of it is then optimized.
std::vector<uint32_t> run(std::string_view binary, const Request& request,
                          const spirv::StepObserver& observer = {},
                          const spirv::Module* parsed = nullptr);

inline std::string_view as_bytes(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

/// The whole words of a binary of either byte order, in the host's.
std::vector<uint32_t> host_words(std::string_view binary);

}  // namespace whittle::api
