#include "spirv/transforms/texel_offsets.h"

#include <bit>

namespace whittle::spirv {

uint32_t image_mask_position(const Inst& inst) {
  // The mask is the only literal that an image instruction can have.
  const auto position = static_cast<uint32_t>(std::countr_zero(inst.literals));
  return position < inst.count && name(inst.op).starts_with("Image") ? position : 0;
}

uint32_t texel_offset_position(const Inst& inst) {
  using enum spv::ImageOperandsMask;
  const uint32_t mask_position = image_mask_position(inst);
  if (mask_position == 0) return 0;
  const uint32_t mask = inst.word(mask_position);
  if (!has_bit(mask, Offset) || has_bit(mask, ConstOffset)) return 0;
  // Operands follow in the order of their bits, and Grad has two.
  const uint32_t position =
      mask_position + 1 + has_bit(mask, Bias) + has_bit(mask, Lod) + 2 * has_bit(mask, Grad);
  return position < inst.count ? position : 0;
}

void make_offsets_constant(Module& module, const Function& function) {
  using enum spv::ImageOperandsMask;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    const uint32_t position = texel_offset_position(inst);
    if (position == 0 || info(module.op(inst[position])).category != Category::Constant) continue;
    // The two bits are neighbours, so the operand keeps its place.
    inst.operand(image_mask_position(inst)).index ^= static_cast<uint32_t>(Offset | ConstOffset);
    module.note_edit();
  }
}

}  // namespace whittle::spirv
