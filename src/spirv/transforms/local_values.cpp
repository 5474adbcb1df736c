#include "spirv/transforms/local_values.h"

#include <map>
#include "spirv/analysis/pointers.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {

void merge_values_within_blocks(const Context& context) {
  Module& module = context.module;
  pin_volatile_accesses(context);
  std::map<std::vector<uint32_t>, Id> values;
  for (const Function& function : module.functions) {
    for (Id id : module.list(function.body)) {
      const Inst& inst = module[id];
      module.resolve_operands(inst);
      if (effect(inst.op) >= Effect::Terminator) values.clear();
      const bool reads_constant = inst.op == Op::Load && shape(module, inst.type).is_data &&
                                  memory_of(context, inst.pointer()) == Memory::ReadOnly;
      if ((!is_mergeable(inst.op) && !reads_constant) || inst.is_pinned) continue;
      std::vector<uint32_t> key{static_cast<uint32_t>(inst.op), inst.type.index,
                                inst.decorations.index};
      for (Id operand : inst.args()) key.push_back(operand.index);
      const auto [first, is_new] = values.try_emplace(std::move(key), id);
      if (!is_new) module.replace(id, first->second);
    }
    module.resolve_list(function.body);
  }
}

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
