#include "spirv/transforms/pointer_chains.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"
#include "spirv/pipeline.h"

namespace whittle::spirv {
namespace {

/// SPIR-V's limit on the indices of one instruction.
constexpr size_t kMaxJoinedIndices = 255;

bool has_element(Op op) { return op == Op::PtrAccessChain || op == Op::InBoundsPtrAccessChain; }

bool is_in_bounds(Op op) {
  return op == Op::InBoundsAccessChain || op == Op::InBoundsPtrAccessChain;
}

/// Whether one more in the chain's last operand is one step of the pointer that it makes.
bool ends_with_same_stride(const Module& module, const Inst& chain) {
  const uint32_t first = has_element(chain.op) ? 2 : 1;
  Id holder = module.type_of(chain.pointer());
  Id type = pointee(module, holder);
  for (Id index : chain.args(first)) {
    holder =
        std::exchange(type, member_type(module, type, integer_value(module, index).value_or(0)));
  }
  const auto stride = [&](Id of) {
    return decoration_value(module, of, spv::Decoration::ArrayStride);
  };
  return chain.count > 1 && (chain.count == first || is_array_type(module, holder)) &&
         stride(holder) == stride(chain.type);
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

void combine(Module& module, Id id) {
  Inst& chain = module[id];
  if (!is_access_chain(chain.op) && !has_element(chain.op)) return;
  const Inst& base = module[chain.pointer()];
  if (!has_element(base.op) && !(is_access_chain(base.op) && has_element(chain.op))) return;
  if (base.decorations != chain.decorations || base.count + chain.count > kMaxJoinedIndices) return;

  IdList operands(base.operands, base.operands + base.count);
  if (has_element(chain.op) && integer_value(module, chain[1]) != 0) {
    if (!ends_with_same_stride(module, base)) return;
    const bool is_physical = module.declares(spv::Capability::Addresses) ||
                             storage_of(module, id) == spv::StorageClass::PhysicalStorageBuffer;
    operands.back() = sum_of({module, id}, operands.back(), chain[1], is_physical);
    if (!operands.back()) return;
  }
  for (Id index : chain.args(has_element(chain.op) ? 2 : 1)) operands.push_back(index);
  const Op unchecked = has_element(base.op) ? Op::PtrAccessChain : Op::AccessChain;
  rewrite(module, chain, is_in_bounds(chain.op) ? base.op : unchecked, operands);
}

}  // namespace

void combine_all_chains(Module& module, const Settings& settings) {
  if (settings.disabled.contains(Transform::CombineChains)) return;
  run_transforms(module, settings, {Transform::CombineChains});
  for_each_in_bodies(module, [&](Id id, const Inst&) { combine(module, id); });
}

}  // namespace whittle::spirv
