#include "spirv/binary/forbidden_constants.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"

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

bool is_forbidden_constant(const Module& module, const Inst& inst, uint32_t operand) {
  const std::optional<uint64_t> value = integer_value(module, inst[operand]);
  if (!value) return false;
  const Shape type = shape_of(module, inst[operand]);
  const bool is_negative = type.is_signed && sign_extend(*value, type.width) < 0;
  switch (inst.op) {
    case Op::SetMeshOutputsEXT: {
      using enum spv::ExecutionMode;
      return exceeds_mode(module, operand == 0 ? OutputVertices : OutputPrimitivesEXT, *value);
    }
    case Op::CopyMemorySized: return operand == 2 && (*value == 0 || is_negative);
    case Op::PtrAccessChain:
    case Op::InBoundsPtrAccessChain:
      if (operand != 1) break;
      return *value != 0 && is_block(module, pointee(module, module.type_of(inst.pointer())));
    case Op::UntypedPtrAccessChainKHR:
    case Op::UntypedInBoundsPtrAccessChainKHR:
      if (operand != 2) break;
      return *value != 0 && is_block(module, UntypedChain(inst).base_type());
    default: break;
  }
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
    if ((is_small && is_access_chain(inst.op)) || !is_forbidden_constant(module, inst, i)) continue;
    inst.operand(i) = module.emit_before(id, Op::CopyObject, module.type_of(inst[i]), {inst[i]});
  }
}

}  // namespace whittle::spirv
