#include "spirv/ir/constants.h"

#include <cmath>
#include <limits>

#include "spirv/ir/annotations.h"

namespace whittle::spirv {
namespace {

constexpr int kHalfFractionBits = 10;
constexpr int kHalfMinExponent = -14;
constexpr uint64_t kHalfSign = 0x8000;
constexpr uint64_t kHalfInfinity = 0x7C00;
constexpr uint64_t kHalfNan = 0x7E00;
constexpr uint64_t kHalfImplicitOne = 1U << kHalfFractionBits;

double decode_half(uint64_t bits) {
  const uint64_t magnitude = bits & ~kHalfSign;
  const int exponent = static_cast<int>(magnitude >> kHalfFractionBits);
  const uint64_t fraction = magnitude % kHalfImplicitOne + (exponent > 0 ? kHalfImplicitOne : 0);
  double value = std::ldexp(static_cast<double>(fraction),
                            std::max(exponent - 1, 0) + kHalfMinExponent - kHalfFractionBits);
  if (magnitude == kHalfInfinity) value = std::numeric_limits<double>::infinity();
  if (magnitude > kHalfInfinity) value = std::numeric_limits<double>::quiet_NaN();
  return (bits & kHalfSign) != 0 ? -value : value;
}

uint64_t encode_half(double value) {
  if (std::isnan(value)) return kHalfNan;
  const uint64_t sign = std::signbit(value) ? kHalfSign : 0;
  if (value == 0) return sign;
  if (std::isinf(value)) return sign | kHalfInfinity;
  const int exponent = std::max(std::ilogb(value), kHalfMinExponent);
  const auto fraction = static_cast<uint64_t>(
      std::nearbyint(std::ldexp(std::abs(value), kHalfFractionBits - exponent)));
  // The implicit one, and a carry out of the fraction, add to the exponent field.
  const uint64_t magnitude = (exponent - kHalfMinExponent) * kHalfImplicitOne + fraction;
  return sign | std::min(magnitude, kHalfInfinity);
}

Id make_scalar(Module& module, Id type, uint64_t bits) {
  const Shape scalar = shape(module, type);
  bits &= low_bits(scalar.width);
  if (scalar.scalar == Scalar::Bool) {
    return module.intern(bits != 0 ? Op::ConstantTrue : Op::ConstantFalse, type);
  }
  if (scalar.is_signed) bits = sign_extend(bits, scalar.width);
  const std::array words{literal(bits), literal(bits >> 32)};
  return module.intern(Op::Constant, type, Operands(words.data(), scalar.width > 32 ? 2 : 1),
                       literals_from(0));
}

}  // namespace

bool has_known_value(const Module& module, const Inst& constant) {
  switch (constant.op) {
    case Op::ConstantTrue:
    case Op::ConstantFalse:
    case Op::Constant:
    case Op::ConstantNull: return true;
    case Op::ConstantComposite:
      return member_count(module, constant.type) == constant.count &&
             std::ranges::all_of(constant.args(), [&](Id member) {
               return module[member].is_constant || module.op(member) == Op::Undef;
             });
    case Op::ConstantCompositeReplicateEXT: return module[constant[0]].is_constant;
    default: return false;
  }
}

uint64_t constant_lane(const Module& module, Id constant, uint32_t lane) {
  const Inst& inst = module[constant];
  switch (inst.op) {
    case Op::ConstantTrue: return 1;
    case Op::Constant: {
      const uint64_t high = inst.count > 1 ? inst.word(1) : 0;
      return (high << 32 | inst.word(0)) & low_bits(shape(module, inst.type).width);
    }
    case Op::ConstantComposite: return constant_lane(module, inst[lane]);
    case Op::ConstantCompositeReplicateEXT: return constant_lane(module, inst[0]);
    default: return 0;
  }
}

std::optional<uint64_t> splat_value(const Module& module, Id value) {
  const Inst& inst = module[value];
  if (!inst.is_constant) return std::nullopt;
  const Shape type = shape_of(module, value);
  if (inst.op == Op::Constant && type.width == 32) return inst.word(0);
  if (!type.is_numeric()) return std::nullopt;
  const uint64_t bits = constant_lane(module, value);
  for (uint32_t lane = 1; lane < type.lanes; ++lane) {
    if (constant_lane(module, value, lane) != bits) return std::nullopt;
  }
  return bits;
}

Id constant_member(Module& module, Id composite, uint32_t index) {
  const Inst& inst = module[composite];
  // The members of a tensor are not of its element type, unless its rank is one.
  if (module.op(inst.type) == Op::TypeTensorARM) return {};
  const Id type = member_type(module, inst.type, index);
  switch (inst.op) {
    case Op::ConstantComposite:
    case Op::SpecConstantComposite:
      return index < inst.count && member_count(module, inst.type) ? inst[index] : Id{};
    case Op::ConstantCompositeReplicateEXT:
    case Op::SpecConstantCompositeReplicateEXT: return inst[0];
    case Op::Undef: return make_undef(module, type);
    case Op::ConstantNull:
      if (shape(module, type).is_numeric()) return make_splat(module, type, 0);
      return is_pointer(module, type) ? Id{} : module.intern(Op::ConstantNull, type);
    default: return {};
  }
}

Id nameable_member(Module& module, Id composite, uint32_t index) {
  const Id member = constant_member(module, composite, index);
  const bool is_hidden =
      has_trait(module, module[composite], kBuiltIn) && !module[member].is_constant;
  return is_hidden ? Id{} : member;
}

Id make_constant(Module& module, Id type, const Lanes& lanes) {
  const Shape result = shape(module, type);
  if (!result.is_vector()) return make_scalar(module, type, lanes[0]);
  std::array<Id, kMaxLanes> members;
  for (uint32_t lane = 0; lane < result.lanes; ++lane) {
    members[lane] = make_scalar(module, lane_type(module, type), lanes[lane]);
  }
  return module.intern(Op::ConstantComposite, type, Operands(members.data(), result.lanes));
}

Id make_splat(Module& module, Id type, uint64_t bits) {
  if (!shape(module, type).is_vector()) return make_scalar(module, type, bits);
  Lanes lanes;
  lanes.fill(bits);
  return make_constant(module, type, lanes);
}

double decode_float(uint64_t bits, uint32_t width) {
  if (width == 16) return decode_half(bits);
  if (width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

uint64_t encode_float(double value, uint32_t width) {
  if (width == 16) return encode_half(value);
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return std::bit_cast<uint64_t>(value);
}

}  // namespace whittle::spirv
