#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace whittle::spirv {

/// The newest SPIR-V version that an environment such as "vulkan1.2" takes, as a header word.
std::optional<uint32_t> newest_version_in(std::string_view environment);

/// All the names, for a message.
std::string environment_names();

}  // namespace whittle::spirv
