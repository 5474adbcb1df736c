#include "spirv/lowering/pointer_types.h"

#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxDepth = 255;
/// Before SPIR-V 1.4 a conversion takes an instruction or two for each part.
constexpr uint32_t kMaxConvertedParts = 60'000;

[[noreturn]] void refuse_mismatch() {
  throw Error("a pointer is used as one to a type that differs in more than its layout");
}

/// Copies a value into a type that differs from its own only in the layout.
Id convert_layout(const Emitter& emit, Id value, Id type, uint32_t depth, uint32_t& parts_left) {
  const Module& module = emit.module;
  const Id from = module.type_of(value);
  if (from == type) return value;
  const std::optional<uint32_t> count = member_count(module, type);
  if (!is_aggregate(module, type) || module.op(from) != module.op(type) ||
      count != member_count(module, from) || depth > kMaxDepth) {
    refuse_mismatch();
  }
  if (module.version >= kVersion14) return emit(Op::CopyLogical, type, {value});
  if (!count || *count > parts_left) {
    throw Error("an array is too long to change its layout before SPIR-V 1.4");
  }
  parts_left -= *count;
  IdList parts;
  for (uint32_t i = 0; i < *count; ++i) {
    const Id part = emit.extract(value, i);
    parts.push_back(
        convert_layout(emit, part, member_type(module, type, i), depth + 1, parts_left));
  }
  return emit(Op::CompositeConstruct, type, parts);
}

Id convert_layout(const Emitter& emit, Id value, Id type) {
  uint32_t parts_left = kMaxConvertedParts;
  return convert_layout(emit, value, type, /*depth=*/0, parts_left);
}

void retype_pointer(Module& module, Inst& inst) {
  const Id source = Chain::matches(inst.op) ? Chain(inst).base() : candidates_of(inst).front();
  Id type = value_type(module, source);
  if (!type || module.op(inst.type) != Op::TypePointer) return;
  for (Id index : Chain::matches(inst.op) ? Chain(inst).indices() : std::span<Id>()) {
    type = indexed_type(module, type, index);
    if (!type) refuse_mismatch();
  }
  if (storage_of(module, source) != storage_class(module, inst.type) ||
      type != pointee(module, inst.type)) {
    inst.type = pointer_type(module, storage_of(module, source), type);
  }
}

void retype_load(Module& module, Id id) {
  Inst& load = module[id];
  const Id type = value_type(module, load.pointer());
  if (!type || type == load.type || is_pointer(module, type)) return;
  const Id fitting = module.insert_before(id, module.clone(id));
  module[fitting].type = type;
  module.replace(id, convert_layout({module, id}, fitting, load.type));
}

void retype_store(Module& module, Id id) {
  Inst& store = module[id];
  const Id type = value_type(module, store.pointer());
  if (!type || is_pointer(module, type)) return;
  store.stored() = convert_layout({module, id}, store.stored(), type);
}

}  // namespace

void fix_storage_classes(Module& module) {
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    module.resolve_operands(inst);
    if (inst.op == Op::Load) return retype_load(module, id);
    if (inst.op == Op::Store) return retype_store(module, id);
    if (is_access_chain(inst.op) ||
        is_one_of(inst.op, Op::PtrAccessChain, Op::CopyObject, Op::Phi, Op::Select)) {
      retype_pointer(module, inst);
    }
  });
  finish_edits(module);
}

}  // namespace whittle::spirv
