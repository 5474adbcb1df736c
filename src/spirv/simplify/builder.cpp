#include "spirv/simplify/builder.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/types.h"
#include "spirv/simplify/algebra.h"
#include "spirv/simplify/chains.h"
#include "spirv/simplify/composites.h"
#include "spirv/simplify/fold.h"

namespace whittle::spirv {

Id Builder::emit(Op op, Id type, Operands operands, LiteralMask literals) {
  const Id id = module.emit_before(position_, op, type, operands, literals);
  module[id].decorations = decorations_;
  module[id].scratch = values.block();
  const Id value = simplify(id);
  if (value != id) module.unlink(id);
  return value;
}

Id Builder::extract(Id composite, Operands indices) {
  if (indices.empty()) return composite;
  IdList operands{composite};
  Id type = module.type_of(composite);
  for (Id index : indices) {
    operands.push_back(index);
    type = member_type(module, type, index.index);
  }
  return emit(Op::CompositeExtract, type, operands, literals_from(1));
}

Id Builder::insert(Id object, Id composite, Operands indices) {
  if (indices.empty()) return object;
  IdList operands{object, composite};
  operands.insert(operands.end(), indices.begin(), indices.end());
  return emit(Op::CompositeInsert, module.type_of(composite), operands, literals_from(2));
}

Id Builder::simplify(Id id) {
  Inst& inst = module[id];
  if (!has_trait(module, inst, kOpaqueMeaning) && !shape(module, inst.type).is_storage_only) {
    if (const Id simpler = rewrite(inst)) return simpler;
  }
  return context.is_on(Transform::NumberValues) ? values.number(id) : id;
}

[[gnu::always_inline]] inline Id Builder::rewrite(Inst& inst) {
  switch (inst.op) {
    case Op::Load: return {};
    case Op::AccessChain:
    case Op::InBoundsAccessChain:
      return context.is_on(Transform::CombineChains) ? combine_chains(module, inst) : Id{};
    case Op::CopyObject:
      // A decorated copy is there to carry its decoration.
      if (has_trait(module, inst, kStickyTraits) && !module[inst[0]].is_constant &&
          module[inst[0]].decorations != inst.decorations) {
        return {};
      }
      // Calls and returns may take a copy of an OpSampledImage, but not the original.
      if (module.op(inst[0]) == Op::SampledImage) return {};
      return context.is_on(Transform::Composites) ? inst[0] : Id{};
    default: break;
  }
  if (context.is_on(Transform::Fold) && inst.count > 0 && !inst.is_literal(0) &&
      module[inst[0]].is_constant) {
    if (const Id constant = fold(context, inst)) return constant;
  }
  if (context.is_on(Transform::Algebra)) {
    if (info(inst.op).commutes && module[inst[0]].is_constant) {
      std::swap(inst.operand(0), inst.operand(1));
    }
    if (const Id simpler = apply_rules(*this, inst)) return simpler;
  }
  return context.is_on(Transform::Composites) ? simplify_composite(*this, inst) : Id{};
}

}  // namespace whittle::spirv
