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
class LayoutConverter {
 public:
  explicit LayoutConverter(const Emitter& emit) : emit_(emit), module_(emit.module) {}

  Id convert(Id value, Id type, uint32_t depth = 0) {
    const Id from = module_.type_of(value);
    if (from == type) return value;
    const std::optional<uint32_t> count = member_count(module_, type);
    if (!is_aggregate(module_, type) || module_.op(from) != module_.op(type) ||
        count != member_count(module_, from) || depth > kMaxDepth) {
      refuse_mismatch();
    }
    if (module_.version >= kVersion14) return emit_(Op::CopyLogical, type, {value});
    if (!count || *count > parts_left_) {
      throw Error("an array is too long to change its layout before SPIR-V 1.4");
    }
    parts_left_ -= *count;
    IdList parts;
    for (uint32_t i = 0; i < *count; ++i) {
      parts.push_back(convert(emit_.extract(value, i), member_type(module_, type, i), depth + 1));
    }
    return emit_(Op::CompositeConstruct, type, parts);
  }

 private:
  Emitter emit_;
  Module& module_;
  uint32_t parts_left_ = kMaxConvertedParts;
};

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
  module.replace(id, LayoutConverter({module, id}).convert(fitting, load.type));
}

void retype_store(Module& module, Id id) {
  Inst& store = module[id];
  const Id type = value_type(module, store.pointer());
  if (!type || is_pointer(module, type)) return;
  store.stored() = LayoutConverter({module, id}).convert(store.stored(), type);
}

}  // namespace

void fix_storage_classes(Module& module) {
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    module.resolve_operands(inst);
    switch (inst.op) {
      case Op::AccessChain:
      case Op::InBoundsAccessChain:
      case Op::PtrAccessChain:
      case Op::CopyObject:
      case Op::Phi:
      case Op::Select: return retype_pointer(module, inst);
      case Op::Load: return retype_load(module, id);
      case Op::Store: return retype_store(module, id);
      default: return;
    }
  });
  finish_edits(module);
}

}  // namespace whittle::spirv
