#pragma once

// Where things lie in buffers, going by the Offset, ArrayStride and MatrixStride decorations.

#include <optional>

#include "spirv/ir/module.h"

namespace whittle::spirv {

/// A type as it lies in memory. A matrix type does not tell its own layout; the struct member that
/// holds it does, also through arrays. A column of a row-major matrix has both fields set, since
/// its components lie `matrix_stride` bytes apart.
struct LaidOutType {
  Id type;
  uint32_t matrix_stride = 0;
  bool is_row_major = false;
};

/// The member, element, column or component at `index`. Its type is none if there is no such part.
LaidOutType part_of(const Module& module, LaidOutType whole, uint64_t index);

/// The bytes from the start of the object to the end of its last scalar, where a runtime array
/// counts as one element. None if the decorations and constants do not tell.
std::optional<uint64_t> extent_of(const Module& module, LaidOutType object);

}  // namespace whittle::spirv
