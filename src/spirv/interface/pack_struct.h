#pragma once

#include <optional>
#include <string_view>
#include "spirv/ir/module.h"

namespace whittle::spirv {

enum class Packing : uint8_t { Std140, Std430, Hlsl, Scalar };

std::optional<Packing> packing_named(std::string_view name);

/// Gives the members of the named struct the lowest offsets that the rule allows. Their own strides
/// and inner offsets stay. Throws an Error if there is no such struct, or a member would move up.
void pack_struct(Module& module, std::string_view name, Packing packing);

}  // namespace whittle::spirv
