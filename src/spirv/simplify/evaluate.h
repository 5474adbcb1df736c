#pragma once

#include <array>
#include <optional>

#include "spirv/analysis/float_controls.h"
#include "spirv/ir/constants.h"

namespace whittle::spirv {

using LaneOperands = std::array<uint64_t, 3>;

/// One lane of a lanewise instruction, from the bits of its operands. `from` is the shape of the
/// first operand and `to` that of the result.
///
/// Nothing is returned where the result is undefined or the device may compute another: division
/// by zero, an oversized shift, a float out of range, a denormal, or another rounding mode.
std::optional<uint64_t> evaluate_lane(Op op, Shape from, Shape to, const LaneOperands& operands,
                                      const FloatControls& floats);

/// For BitFieldUExtract and BitFieldSExtract. Nothing if the field does not lie within the width.
inline std::optional<uint64_t> extract_bit_field(Op op, uint32_t width, uint64_t base,
                                                 uint64_t offset, uint64_t size) {
  if (offset >= width || size > width - offset) return std::nullopt;
  const uint64_t field = base >> offset & low_bits(size);
  return op == Op::BitFieldSExtract && size > 0 ? sign_extend(field, size) & low_bits(width)
                                                : field;
}

/// The value of a float that is zero or normal. Devices differ in how they treat the others.
std::optional<double> read_plain_float(uint64_t bits, uint32_t width);
/// `value` rounded, if that gives such a float.
std::optional<uint64_t> write_plain_float(double value, uint32_t width,
                                          const FloatControls& floats);

}  // namespace whittle::spirv
