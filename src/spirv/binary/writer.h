#pragma once

#include <cstdint>
#include <vector>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// The module as a binary in the host's byte order, with dense ids. Writing may add a constant or
/// an undefined value to the module.
std::vector<uint32_t> write_module(Module& module);

}  // namespace whittle::spirv
