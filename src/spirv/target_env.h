#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace whittle::spirv {

/// What consumes a module: a version of an API, or any consumer of a version of SPIR-V.
struct Environment {
  enum Api : uint8_t { kUniversal, kVulkan, kOpenCl, kOpenGl };

  char name[20];
  Api api;
  uint8_t api_version;   ///< Such as 12 for 1.2.
  uint8_t newest_minor;  ///< Of the SPIR-V versions that it takes.

  /// As a header word.
  uint32_t newest_version() const { return 1U << 16 | uint32_t{newest_minor} << 8; }
};

/// Null unless the name is one such as "vulkan1.2". The empty name stands for "spv1.6".
const Environment* find_environment(std::string_view name);

/// The newest SPIR-V version that a named environment takes, as a header word.
std::optional<uint32_t> newest_version_in(std::string_view environment);

/// All the names, for a message.
std::string environment_names();

}  // namespace whittle::spirv
