#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spirv/binary/read_options.h"
#include "spirv/passes.h"

namespace whittle::spirv {

/// All that one module goes through.
struct Recipe {
  std::vector<Step> steps;
  Settings settings;
  ReadOptions reading;
  /// If set, a module of a newer version than this environment takes is refused.
  std::string target_env;
};

/// Throws Error if an environment is given, and does not take this version of SPIR-V.
void check_version(uint32_t version, const std::string& environment);

/// Sees the module once it is read, with a null step, and again after each of the recipe's own.
using StepObserver = std::function<void(const Step* step, Module& module)>;

/// Runs the steps on a module that has been read, and writes the result. Throws Error. It keeps no
/// state between calls, so threads may share a recipe whose callbacks allow that.
std::vector<uint32_t> optimize(Module& module, const Recipe& recipe,
                               const StepObserver& observer = {});

}  // namespace whittle::spirv
