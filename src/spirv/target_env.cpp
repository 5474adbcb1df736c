#include "spirv/target_env.h"

namespace whittle::spirv {
namespace {

using enum Environment::Api;

constexpr Environment kEnvironments[] = {
    {"vulkan1.0", kVulkan, 10, 0},         {"vulkan1.1", kVulkan, 11, 3},
    {"vulkan1.1spv1.4", kVulkan, 11, 4},   {"vulkan1.2", kVulkan, 12, 5},
    {"vulkan1.3", kVulkan, 13, 6},         {"vulkan1.4", kVulkan, 14, 6},
    {"spv1.0", kUniversal, 10, 0},         {"spv1.1", kUniversal, 11, 1},
    {"spv1.2", kUniversal, 12, 2},         {"spv1.3", kUniversal, 13, 3},
    {"spv1.4", kUniversal, 14, 4},         {"spv1.5", kUniversal, 15, 5},
    {"spv1.6", kUniversal, 16, 6},         {"opencl1.2", kOpenCl, 12, 0},
    {"opencl1.2embedded", kOpenCl, 12, 0}, {"opencl2.0", kOpenCl, 20, 0},
    {"opencl2.0embedded", kOpenCl, 20, 0}, {"opencl2.1", kOpenCl, 21, 0},
    {"opencl2.1embedded", kOpenCl, 21, 0}, {"opencl2.2", kOpenCl, 22, 2},
    {"opencl2.2embedded", kOpenCl, 22, 2}, {"opengl4.0", kOpenGl, 40, 0},
    {"opengl4.1", kOpenGl, 41, 0},         {"opengl4.2", kOpenGl, 42, 0},
    {"opengl4.3", kOpenGl, 43, 0},         {"opengl4.5", kOpenGl, 45, 0},
};

}  // namespace

const Environment* find_environment(std::string_view name) {
  if (name.empty()) name = "spv1.6";
  for (const Environment& known : kEnvironments) {
    if (name == known.name) return &known;
  }
  return nullptr;
}

std::optional<uint32_t> newest_version_in(std::string_view environment) {
  const Environment* known = environment.empty() ? nullptr : find_environment(environment);
  if (known == nullptr) return std::nullopt;
  return known->newest_version();
}

std::string environment_names() {
  std::string names;
  for (const Environment& known : kEnvironments)
    names += (names.empty() ? "" : ", ") + std::string(known.name);
  return names;
}

}  // namespace whittle::spirv
