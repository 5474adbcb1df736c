#include "spirv/simplify/builder.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/types.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/algebra.h"
#include "spirv/simplify/bits.h"
#include "spirv/simplify/chains.h"
#include "spirv/simplify/composites.h"
#include "spirv/simplify/conversions.h"
#include "spirv/simplify/float_ranges.h"
#include "spirv/simplify/fold.h"
#include "spirv/simplify/reassociate.h"

namespace whittle::spirv {

Id Builder::emit(Op op, Id type, Operands operands, LiteralMask literals) {
  const Id id = module.emit_before(position_, op, type, operands, literals);
  module[id].decorations = decorations_;
  module[id].set(slot::kBlock, values.block());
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
  const Id leader =
      context.apply(Transform::NumberValues, [this, id] { return values.number(id); });
  return leader ? leader : id;
}

WHITTLE_ALWAYS_INLINE inline Id Builder::rewrite(Inst& inst) {
  using enum Transform;
  switch (inst.op) {
    case Op::Load: return {};
    case Op::AccessChain:
    case Op::InBoundsAccessChain:
      if (context.is_on(KnownBits)) skip_sign_changes_of_indices(module, inst);
      return context.apply(CombineChains, [&] { return combine_chains(module, inst); });
    case Op::CopyObject: {
      const Id source = Unary(inst).operand();
      // A decorated copy is there to carry its decoration.
      if (has_trait(module, inst, kIdentityTraits) && !module[source].is_constant &&
          module[source].decorations != inst.decorations) {
        return {};
      }
      // Calls and returns may take a copy of an OpSampledImage, but not the original.
      return context.is_on(Composites) && module.op(source) != Op::SampledImage ? source : Id{};
    }
    default: break;
  }
  const bool starts_with_constant =
      inst.count > 0 && !inst.is_literal(0) && module[inst.args().front()].is_constant;
  if (starts_with_constant) {
    if (const Id constant = context.apply(Fold, [&] { return fold(context, inst); }))
      return constant;
    if (info(inst.op).commutes && context.is_on(Algebra)) {
      std::ranges::reverse(inst.args());
      module.note_edit();
    }
  }
  if (inst.op == Op::IAdd || inst.op == Op::ISub) {
    const Inst& right = module[Binary(inst).right()];
    if (right.is_constant && right.type != inst.type && context.is_on(Algebra)) {
      match_constant_to_operand(module, inst);
    }
  }
  if (const Id simpler = context.apply(Algebra, [&] { return apply_rules(*this, inst); })) {
    return simpler;
  }
  if (const Id simpler = context.apply(KnownBits, [&] { return apply_known_bits(inst); })) {
    return simpler;
  }
  if (info(inst.op).commutes && info(inst.op).signature == Signature::Int) {
    return context.apply(Reassociate, [&] { return reuse_partial_result(*this, inst); });
  }
  return context.apply(Composites, [&] { return simplify_composite(*this, inst); });
}

WHITTLE_ALWAYS_INLINE inline Id Builder::apply_known_bits(Inst& inst) {
  switch (info(inst.op).signature) {
    case Signature::Free:
      if (inst.op == Op::Bitcast) return simplify_conversion(*this, inst);
      return inst.op == Op::CompositeExtract ? simplify_bits(*this, inst) : Id{};
    case Signature::Int:
      // Sums and products are the commonest instructions, and bits tell nothing new of them.
      return inst.op == Op::IAdd || inst.op == Op::IMul ? Id{} : simplify_bits(*this, inst);
    case Signature::Shift:
    case Signature::IntCompare:
      if (const Id simpler = simplify_conversion(*this, inst)) return simpler;
      return simplify_bits(*this, inst);
    case Signature::Float:
    case Signature::FloatCompare: return simplify_by_float_range(*this, inst);
    default: return simplify_conversion(*this, inst);
  }
}

}  // namespace whittle::spirv
