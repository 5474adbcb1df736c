#pragma once

// What the passes share that take global variables apart.

#include <optional>
#include <string>

#include "spirv/ir/types.h"

namespace whittle::spirv {

/// More locations than any device has.
inline constexpr uint32_t kMaxLocations = 1024;

/// A location holds 128 bits.
inline uint32_t locations_of_vector(Shape type) {
  return type.width == 64 && type.lanes > 2 ? 2 : 1;
}

/// Whether an input or output is an array with an element for each vertex.
bool is_per_vertex(const Module& module, Id variable);
/// What an input or output holds for one vertex.
Id type_for_one_vertex(const Module& module, Id variable);

/// The index at this position of an access chain. None if it is no constant or is missing, or if
/// the instruction is no access chain.
std::optional<uint64_t> constant_index(const Module& module, Id chain, uint32_t position);

/// An array type that is as long as `array`, of other elements.
Id array_like(Module& module, Id array, Id element);

/// A new variable of `type`, with the decorations of `variable` and its name followed by `suffix`.
Id add_part(Module& module, Id variable, Id type, const std::string& suffix);

/// Makes an access chain start from `part`, which stands for its index at this position.
///
///   chain v, 2, i   =>   chain v2, i
void start_from_part(Module& module, Id chain, uint32_t position, Id part);

}  // namespace whittle::spirv
