#include "spirv/simplify/chains.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// SPIR-V's limit on the indices of one instruction.
constexpr uint32_t kMaxIndices = 255;

/// Makes the chain start where its base does, with the base's operands before its own indices.
void join_with_base(Module& module, Inst& inst) {
  const Chain chain(inst);
  const Chain base(module[chain.base()]);
  IdList operands(base.inst.args());
  operands.insert(operands.end(), chain.indices().begin(), chain.indices().end());
  const Op unchecked = base.has_element() ? Op::PtrAccessChain : Op::AccessChain;
  rewrite(module, inst, chain.is_in_bounds() ? base.inst.op : unchecked, operands);
}

/// Whether one more in the chain's last operand is one step of the pointer that it makes.
bool ends_with_same_stride(const Module& module, Chain chain) {
  Id holder = module.type_of(chain.base());
  Id type = pointee(module, holder);
  for (Id index : chain.indices()) holder = std::exchange(type, indexed_type(module, type, index));
  const auto stride = [&](Id of) {
    return decoration_value(module, of, spv::Decoration::ArrayStride);
  };
  return (chain.indices().empty() ? chain.has_element() : is_array_type(module, holder)) &&
         stride(holder) == stride(chain.inst.type);
}

/// None where the sum might wrap, since an index counts as signed and a pointer may be wider.
Id sum_of(const Emitter& emit, Id a, Id b, bool has_wide_pointers) {
  Module& module = emit.module;
  const uint32_t width = shape_of(module, a).width;
  if (width != shape_of(module, b).width || width < 32) return {};
  const std::optional<uint64_t> first = integer_value(module, a);
  const std::optional<uint64_t> second = integer_value(module, b);
  if (first && second) {
    const uint64_t sum =
        sign_extend(*first, width) + static_cast<uint64_t>(sign_extend(*second, width));
    const bool fits = static_cast<uint64_t>(sign_extend(sum, width)) == sum;
    return fits ? make_splat(module, module.type_of(a), sum) : Id{};
  }
  return width == 64 || !has_wide_pointers ? emit(Op::IAdd, module.type_of(a), {a, b}) : Id{};
}

/// Joins a chain with its base, where at least one of the two has an element operand.
void combine_steps(const Context& context, Id id) {
  Module& module = context.module;
  Inst& inst = module[id];
  const Chain chain(inst);
  const Inst& base = module[chain.base()];
  if (!Chain::matches(base.op) || (!chain.has_element() && !Chain(base).has_element()) ||
      base.decorations != inst.decorations || base.count + inst.count > kMaxIndices) {
    return;
  }
  Id last = base.args().back();
  if (chain.has_element() && integer_value(module, chain.element()) != 0) {
    if (!ends_with_same_stride(module, Chain(base))) return;
    last = sum_of({module, id}, last, chain.element(), is_physical(context, id));
    if (!last) return;
  }
  join_with_base(module, inst);
  inst.operand(base.count - 1) = last;
}

}  // namespace

Id combine_chains(Module& module, Inst& chain) {
  const Inst& base = module[chain.pointer()];
  const spv::StorageClass storage = storage_class(module, base.type);
  if (storage_class(module, chain.type) != storage) {
    chain.type = pointer_type(module, storage, pointee(module, chain.type));
    module.note_edit();
  }
  if (chain.indices().empty()) return base.type == chain.type ? chain.pointer() : Id{};
  if (!is_access_chain(base.op) || base.count + chain.count > kMaxIndices) return {};
  if (base.decorations != chain.decorations && has_trait(module, base, kIdentityTraits)) {
    // The index that made the base non-uniform is now this chain's own.
    if (chain.decorations || has_trait(module, base, kOpaqueMeaning)) return {};
    chain.decorations = base.decorations;
  }
  join_with_base(module, chain);
  return {};
}

void combine_all_chains(const Context& context, Function& function) {
  Module& module = context.module;
  if (context.settings.disabled.contains(Transform::CombineChains)) return;
  const uint64_t edits = module.edit_count();
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (!Chain::matches(inst.op)) continue;
    inst.pointer() = module.resolve(inst.pointer());
    const bool is_plain = is_access_chain(inst.op) && !has_trait(module, inst, kOpaqueMeaning);
    if (const Id same = is_plain ? combine_chains(module, inst) : Id{}) {
      module.replace(id, same);
    } else {
      combine_steps(context, id);
    }
  }
  if (module.edit_count() != edits) module.resolve_list(function.body);
}

}  // namespace whittle::spirv
