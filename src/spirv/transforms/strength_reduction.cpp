#include "spirv/transforms/strength_reduction.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {

void reduce_strength(Module& module) {
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    for (uint32_t side = 0; side < 2 && inst.op == Op::IMul; ++side) {
      const uint64_t factor = splat_value(module, inst[side]).value_or(0);
      if (factor < 2 || !std::has_single_bit(factor)) continue;
      const Id shift = make_splat(module, inst.type, std::countr_zero(factor));
      rewrite(module, inst, Op::ShiftLeftLogical, {inst[1 - side], shift});
      // The two overflow differently when the factor is the sign bit.
      remove_decoration(module, id, spv::Decoration::NoSignedWrap);
    }
  });
}

}  // namespace whittle::spirv
