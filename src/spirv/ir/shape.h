#pragma once

#include <cstdint>

namespace whittle::spirv {

enum class Scalar : uint8_t { None, Bool, Int, Float };

/// What transforms ask of a type. Each type keeps its own; see `shape` in types.h.
struct Shape {
  /// Of a scalar or vector whose arithmetic we model: 8 to 64 bits, IEEE floats, `kMaxLanes`.
  Scalar scalar = Scalar::None;
  uint8_t width = 0;
  uint8_t lanes = 0;
  bool is_signed : 1 = false;
  /// Plain data, which may be undefined, stored in a local variable and chosen by a phi.
  bool is_data : 1 = false;
  /// Holds 8- or 16-bit numbers that the module may only load, store and convert.
  bool is_storage_only : 1 = false;
  bool has_volatile_member : 1 = false;
  uint8_t unused : 4 = 0;

  bool is_numeric() const { return scalar != Scalar::None; }
  bool is_vector() const { return lanes > 1; }
  bool same_bits(Shape other) const {
    return scalar == other.scalar && width == other.width && lanes == other.lanes;
  }
};

}  // namespace whittle::spirv
