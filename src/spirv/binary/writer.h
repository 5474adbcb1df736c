#pragma once

#include <cstdint>
#include <vector>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// A module that `prepare_for_writing` has seen, as a binary in the host's byte order, with dense
/// ids.
std::vector<uint32_t> write_module(const Module& module);

/// The binary of a module that further passes will work on. It prepares and writes a copy.
std::vector<uint32_t> write_snapshot(const Module& module);

}  // namespace whittle::spirv
