#include "spirv/link/pointer_casts.h"

#include "spirv/ir/declaration_views.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

using spv::StorageClass;

/// Logical pointers cannot be cast. Of the casts between storage classes, only those into Generic
/// always succeed.
bool can_cast(const Module& module, Id from, Id to) {
  using enum StorageClass;
  if (from == to) return true;
  if (!is_pointer(module, from) || !is_pointer(module, to)) return false;
  const StorageClass storage = storage_class(module, from);
  if (storage != storage_class(module, to)) {
    return storage_class(module, to) == Generic &&
           (storage == Function || storage == Workgroup || storage == CrossWorkgroup);
  }
  const spv::AddressingModel addressing = memory_model(module).addressing();
  return storage == PhysicalStorageBuffer || addressing == spv::AddressingModel::Physical32 ||
         addressing == spv::AddressingModel::Physical64;
}

Id cast_before(Module& module, Id position, Id pointer, Id to) {
  const Id from = module.type_of(pointer);
  if (from == to) return pointer;
  if (storage_class(module, from) == storage_class(module, to)) {
    return module.emit_before(position, Op::Bitcast, to, {pointer});
  }
  // A cast into Generic cannot change the pointee as well.
  const bool are_typed = pointee(module, from) && pointee(module, to);
  const Id generic =
      !are_typed ? to : pointer_type(module, StorageClass::Generic, pointee(module, from));
  pointer = module.emit_before(position, Op::PtrCastToGeneric, generic, {pointer});
  return generic == to ? pointer : module.emit_before(position, Op::Bitcast, to, {pointer});
}

}  // namespace

bool differ_in_castable_pointers(const Module& module, Id declared, Id defined) {
  const FunctionType caller(module[declared]);
  const FunctionType callee(module[defined]);
  return can_cast(module, callee.result(), caller.result()) &&
         std::ranges::equal(caller.parameters(), callee.parameters(),
                            [&](Id from, Id to) { return can_cast(module, from, to); });
}

void cast_at_calls(Module& module) {
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    if (inst.op != Op::FunctionCall) return;
    const Call call(inst);
    const Id callee = module.resolve(call.callee());
    if (callee == call.callee()) return;
    module.resolve_operands(inst);
    const FunctionType signature(module[FunctionDecl(module[callee]).signature()]);
    for (size_t i = 0; i < signature.parameters().size(); ++i) {
      const Id& argument = call.arguments()[i];
      module.set(argument, cast_before(module, id, argument, signature.parameters()[i]));
    }
    if (inst.type == signature.result()) return;
    const Id result = module.insert_before(id, module.clone(id));
    module[result].type = signature.result();
    module.replace(id, cast_before(module, id, result, inst.type));
  });
}

}  // namespace whittle::spirv
