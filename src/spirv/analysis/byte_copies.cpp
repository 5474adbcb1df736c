#include "spirv/analysis/byte_copies.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// A load and a store of 12,000 bytes made LLVM's compile a hundred times slower than a copy did.
constexpr uint64_t kMaxLoadedBytes = 256;

/// Whether it is a chain that leads to a part of its base's pointee, and has that part's type.
bool is_chain_to_part(const Module& module, const Inst& inst) {
  if (!Chain::matches(inst.op)) return false;
  const Chain chain(inst);
  Id type = value_type(module, chain.base());
  if ((chain.has_element() && integer_value(module, chain.element()) != 0) ||
      !leads_within(module, type, chain.indices())) {
    return false;
  }
  for (Id index : chain.indices()) type = indexed_type(module, type, index);
  return type == pointee(module, inst.type);
}

bool only_reads_parts(const Module& module, const Function& function, Id parameter) {
  SparseSet parts(module);
  parts.insert(parameter);
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (is_chain_to_part(module, inst) && parts.contains(Chain(inst).base())) parts.insert(id);
  }
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    const bool is_harmless =
        parts.contains(id) || inst.op == Op::DebugInst ||
        (inst.op == Op::Load && inst.type == value_type(module, inst.pointer())) ||
        (inst.op == Op::Store && !parts.contains(inst.stored()));
    if (!is_harmless && inst.any_id([&](Id operand) { return parts.contains(operand); }))
      return false;
  }
  return true;
}

}  // namespace

bool ByteCopies::can_load_and_store(Id type) {
  return is_loadable(type) && !layout_of(type).has_padding;
}

bool ByteCopies::can_load_and_store(const Function& function, Id parameter) {
  const Id type = value_type(module_, parameter);
  return is_loadable(type) &&
         (!layout_of(type).has_padding || only_reads_parts(module_, function, parameter));
}

bool ByteCopies::is_loadable(Id type) {
  return !shape(module_, type).is_storage_only && layout_of(type).size <= kMaxLoadedBytes;
}

ByteCopies::Layout ByteCopies::layout_of(Id type) {
  if (const Layout* known = layouts_.find(type)) return *known;
  Layout layout = layout_from_members(type);
  // All sizes above the bound are alike, and cutting them keeps their products from overflowing.
  layout.size = std::min(layout.size, kMaxLoadedBytes + 1);
  return layouts_[type] = layout;
}

ByteCopies::Layout ByteCopies::layout_from_members(Id type) {
  if (is_pointer(module_, type)) {
    const bool is_narrow = memory_model(module_).addressing() == spv::AddressingModel::Physical32;
    return is_narrow ? Layout{4, 4} : Layout{8, 8};
  }
  if (const Shape number = shape(module_, type); number.is_numeric() && number.width >= 8) {
    // A vector of three lanes takes the room of four.
    const uint64_t size = std::bit_ceil(uint64_t{number.lanes}) * number.width / 8;
    return {size, size, !std::has_single_bit(number.lanes)};
  }
  if (!is_aggregate(module_, type)) return {.size = 1, .has_padding = true};
  if (module_.op(type) == Op::TypeArray) {
    Layout array = layout_of(element_type(module_, type));
    array.size *= member_count(module_, type).value_or(UINT32_MAX);
    return array;
  }
  const bool is_packed = has_decoration(module_, type, spv::Decoration::CPacked);
  Layout whole;
  for (Id member : StructType(module_[type]).members()) {
    const Layout part = layout_of(member);
    const uint64_t alignment = is_packed ? 1 : part.alignment;
    whole.has_padding |= part.has_padding || whole.size % alignment != 0;
    whole.size += part.size;
    whole.alignment = std::max(whole.alignment, alignment);
  }
  whole.has_padding |= whole.size % whole.alignment != 0;
  return whole;
}

}  // namespace whittle::spirv
