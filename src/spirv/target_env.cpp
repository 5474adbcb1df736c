#include "spirv/target_env.h"

namespace whittle::spirv {
namespace {

struct Environment {
  char name[20];
  uint8_t minor_version;
};

constexpr Environment kEnvironments[] = {
    {"vulkan1.0", 0},
    {"vulkan1.1", 3},
    {"vulkan1.1spv1.4", 4},
    {"vulkan1.2", 5},
    {"vulkan1.3", 6},
    {"vulkan1.4", 6},
    {"spv1.0", 0},
    {"spv1.1", 1},
    {"spv1.2", 2},
    {"spv1.3", 3},
    {"spv1.4", 4},
    {"spv1.5", 5},
    {"spv1.6", 6},
    {"opencl1.2", 0},
    {"opencl1.2embedded", 0},
    {"opencl2.0", 0},
    {"opencl2.0embedded", 0},
    {"opencl2.1", 0},
    {"opencl2.1embedded", 0},
    {"opencl2.2", 2},
    {"opencl2.2embedded", 2},
    {"opengl4.0", 0},
    {"opengl4.1", 0},
    {"opengl4.2", 0},
    {"opengl4.3", 0},
    {"opengl4.5", 0},
};

}  // namespace

std::optional<uint32_t> newest_version_in(std::string_view environment) {
  for (const Environment& known : kEnvironments) {
    if (environment == known.name) return 1U << 16 | uint32_t{known.minor_version} << 8;
  }
  return std::nullopt;
}

std::string environment_names() {
  std::string names;
  for (const Environment& known : kEnvironments)
    names += (names.empty() ? "" : ", ") + std::string(known.name);
  return names;
}

}  // namespace whittle::spirv
