#pragma once

#include <memory>
#include <string_view>

#include "spirv/binary/read_options.h"
#include "spirv/ir/module.h"

namespace whittle::spirv {

/// Reads a binary of either byte order, and checks all that transforms rely on: lengths, operand
/// kinds, enumerants, ids, types, dominance and structure. Throws an Error with the word offset
/// otherwise, or a NewerModule; see newer_module.h.
std::unique_ptr<Module> read_module(std::string_view bytes, const ReadOptions& options = {});

}  // namespace whittle::spirv
