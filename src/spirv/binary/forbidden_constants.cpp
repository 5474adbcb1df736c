#include "spirv/binary/forbidden_constants.h"

#include "spirv/ir/declarations.h"

namespace whittle::spirv {
namespace {

bool exceeds_mode(const Module& module, spv::ExecutionMode limit, uint64_t count) {
  for (Id id : module.list(Section::ExecutionModes)) {
    const ExecutionModeDecl mode(module[id]);
    if (mode.inst.op == Op::ExecutionMode && mode.mode() == limit &&
        mode.parameters().size() == 1 && count > mode.parameters().front().index) {
      return true;
    }
  }
  return false;
}

bool is_block(const Module& module, Id type) {
  return find_decoration(module, type, spv::Decoration::Block) ||
         find_decoration(module, type, spv::Decoration::BufferBlock);
}

/// `operand` must be one of the instruction's own, since its place tells which one it is.
bool is_forbidden_constant(const Module& module, const Inst& inst, const Id& operand) {
  using enum spv::ExecutionMode;
  const std::optional<uint64_t> value = integer_value(module, operand);
  if (!value) return false;
  const Shape type = shape_of(module, operand);
  const bool is_negative = type.is_signed && sign_extend(*value, type.width) < 0;
  if (inst.op == Op::SetMeshOutputsEXT) {
    const bool counts_vertices = &operand == &Binary(inst).left();
    return exceeds_mode(module, counts_vertices ? OutputVertices : OutputPrimitivesEXT, *value);
  }
  if (inst.op == Op::CopyMemorySized)
    return &operand == &MemoryCopy(inst).size() && (*value == 0 || is_negative);
  const auto is_element = [&](auto chain) {
    return chain.has_element() && &operand == &chain.element();
  };
  if (Chain::matches(inst.op) && is_element(Chain(inst)))
    return *value != 0 && is_block(module, value_type(module, inst.pointer()));
  if (UntypedChain::matches(inst.op) && is_element(UntypedChain(inst)))
    return *value != 0 && is_block(module, UntypedChain(inst).base_type());
  return is_negative && is_pointer(module, inst.type) &&
         storage_class(module, inst.type) != spv::StorageClass::PhysicalStorageBuffer;
}

}  // namespace

void hide_forbidden_constants(Module& module, Id id) {
  Inst& inst = module[id];
  for (uint32_t i = 0; i < inst.count; ++i) {
    if (inst.is_literal(i) || !module[inst[i]].is_constant) continue;
    // Nearly all are small indices of plain chains, which only a sign could forbid.
    const Inst& constant = module[inst[i]];
    const bool is_small =
        constant.op == Op::Constant && constant.count == 1 && constant.word(0) <= INT8_MAX;
    if ((is_small && is_access_chain(inst.op)) ||
        !is_forbidden_constant(module, inst, inst.operand(i)))
      continue;
    inst.operand(i) = module.emit_before(id, Op::CopyObject, module.type_of(inst[i]), {inst[i]});
  }
}

}  // namespace whittle::spirv
