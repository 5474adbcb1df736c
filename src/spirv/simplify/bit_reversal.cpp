#include "spirv/simplify/bit_reversal.h"

#include <bit>

#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kWordBits = 32;
/// A bit for each distance of a swap: 1, 2, 4, 8 and 16.
constexpr uint32_t kAllSwaps = kWordBits - 1;

/// Some bits of `source`, all moved by one distance.
struct MovedBits {
  Id source;
  uint32_t distance;
  uint32_t mask;  ///< Where they arrive.
};

/// Steps from `value` to its left operand if it is `op` with a constant, and returns that constant.
std::optional<uint64_t> peel(const Module& module, Id& value, Op op) {
  const Inst& inst = module[value];
  if (inst.op != op || inst.decorations) return std::nullopt;
  const std::optional<uint64_t> constant = splat_value(module, Binary(inst).right());
  if (constant) value = Binary(inst).left();
  return constant;
}

/// A shift by a constant, with a mask before it, after it, or neither.
std::optional<MovedBits> moved_bits(const Module& module, Id value, Op shift) {
  const auto after = static_cast<uint32_t>(peel(module, value, Op::BitwiseAnd).value_or(~0U));
  const std::optional<uint64_t> distance = peel(module, value, shift);
  if (!distance || *distance >= kWordBits) return std::nullopt;
  const auto before = static_cast<uint32_t>(peel(module, value, Op::BitwiseAnd).value_or(~0U));
  const uint32_t moved = shift == Op::ShiftLeftLogical ? before << *distance : before >> *distance;
  return MovedBits{value, static_cast<uint32_t>(*distance), moved & after};
}

/// If the instruction swaps all neighbouring groups of some number of bits: those that move down.
std::optional<MovedBits> as_swap(const Module& module, const Inst& inst) {
  if (inst.op != Op::BitwiseOr || inst.decorations) return std::nullopt;
  Id rising = Binary(inst).left();
  Id falling = Binary(inst).right();
  if (!moved_bits(module, rising, Op::ShiftLeftLogical)) std::swap(rising, falling);
  const std::optional<MovedBits> up = moved_bits(module, rising, Op::ShiftLeftLogical);
  const auto down = up ? moved_bits(module, falling, Op::ShiftRightLogical) : std::nullopt;
  if (!down || up->source != down->source || up->distance != down->distance ||
      !std::has_single_bit(down->distance)) {
    return std::nullopt;
  }
  // 0x55555555 for single bits, 0x33333333 for pairs, and so on.
  const uint32_t lower_groups = ~0U / ((1U << down->distance) + 1);
  return down->mask == lower_groups && up->mask == ~lower_groups ? down : std::nullopt;
}

}  // namespace

Id find_bit_reversal(Builder& builder, const Inst& inst) {
  const Module& module = builder.module;
  // A kernel would need another capability.
  if (shape(module, inst.type).width != kWordBits || module.is_kernel) return {};
  Id source;
  for (uint32_t distances = 0; distances != kAllSwaps;) {
    const std::optional<MovedBits> swap = as_swap(module, source ? module[source] : inst);
    if (!swap || (distances & swap->distance) != 0) return {};
    distances |= swap->distance;
    source = swap->source;
  }
  return module.type_of(source) == inst.type ? builder.emit(Op::BitReverse, inst.type, {source})
                                             : Id{};
}

}  // namespace whittle::spirv
