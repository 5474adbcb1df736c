#pragma once

#include <array>
#include <optional>

#include "spirv/ir/types.h"

namespace whittle::spirv {

/// The bits of a scalar or vector, a lane each, zero-extended.
using Lanes = std::array<uint64_t, kMaxLanes>;

constexpr uint64_t low_bits(uint32_t width) { return width >= 64 ? ~0ULL : (1ULL << width) - 1; }

constexpr int64_t sign_extend(uint64_t bits, uint32_t width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

/// Whether a constant's value is fixed now, rather than by specialization or by the driver.
bool has_known_value(const Module& module, const Inst& constant);

/// A lane of a known scalar or vector. An undefined constituent reads as zero.
uint64_t constant_lane(const Module& module, Id constant, uint32_t lane = 0);
/// The value of a known integer scalar.
inline std::optional<uint64_t> integer_value(const Module& module, Id value) {
  const Inst& inst = module[value];
  if (!inst.is_constant) return std::nullopt;
  const Shape type = shape(module, inst.type);
  if (type.scalar != Scalar::Int || type.is_vector()) return std::nullopt;
  return inst.op == Op::Constant && type.width == 32 ? inst.word(0) : constant_lane(module, value);
}
/// The bits that all lanes of a known scalar or vector share.
std::optional<uint64_t> splat_value(const Module& module, Id value);
/// A member of a constant or undefined composite; none where only specialization tells.
Id constant_member(Module& module, Id composite, uint32_t index);
/// The same, but none for a specialized lane of the WorkgroupSize built-in. SPIRV-Cross declares no
/// name for such a constant, so code has to read it from the built-in.
Id nameable_member(Module& module, Id composite, uint32_t index);

/// Of a scalar or vector type. Surplus high bits are dropped.
Id make_constant(Module& module, Id type, const Lanes& lanes);
Id make_splat(Module& module, Id type, uint64_t bits);
inline Id make_undef(Module& module, Id type) { return module.intern(Op::Undef, type); }
inline Id make_bool(Module& module, bool value) {
  return make_splat(module, bool_type(module), value);
}
inline Id make_uint(Module& module, uint32_t value) {
  return make_splat(module, uint_type(module), value);
}

/// What `make_uint` has made before, or none.
inline Id find_uint(const Module& module, uint32_t value) {
  const Id type = module.find_interned(Op::TypeInt, {}, {literal(32), literal(0)});
  return module.find_interned(Op::Constant, type, {literal(value)});
}

double decode_float(uint64_t bits, uint32_t width);
/// Rounds to nearest, ties to even.
uint64_t encode_float(double value, uint32_t width);

/// The values that lead to a Case, for a selector of `width` bits. None is sign-extended.
inline SmallVector<uint64_t, 4> case_literals(const Inst& label, uint32_t width) {
  SmallVector<uint64_t, 4> literals;
  for (uint32_t i = 0; i < label.count; i += width > 32 ? 2 : 1) {
    const uint64_t high = width > 32 ? label.word(i + 1) : 0;
    literals.push_back((high << 32 | label.word(i)) & low_bits(width));
  }
  return literals;
}

}  // namespace whittle::spirv
