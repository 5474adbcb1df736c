#include "spirv/transforms/unread_globals.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

bool is_own_memory(const Context& context, const Inst& inst) {
  if (inst.op != Op::Variable || has_trait(context.module, inst, kLinkage | kVolatile))
    return false;
  const auto storage = VariableDecl(inst).storage();
  return storage == spv::StorageClass::Private ||
         (storage == spv::StorageClass::Workgroup && !context.has_workgroup_blocks);
}

bool is_plain_store(const Inst& inst) {
  if (inst.op != Op::Store) return false;
  const std::span<const Id> operands = MemoryAccess(inst).memory_operands();
  return operands.empty() || !has_bit(operands.front().index, spv::MemoryAccessMask::Volatile);
}

}  // namespace

void remove_unread_stores(const Context& context, FunctionOptimizer& optimizer) {
  Module& module = context.module;
  if (!module.has_private_pointers && !module.has_workgroup_pointers) return;
  SideTable<bool> is_unread_variable(module);
  uint32_t unread = 0;
  const IdList declarations = declarations_besides_constants(module);
  for (Id id : declarations) {
    if (!is_own_memory(context, module[id])) continue;
    is_unread_variable[id] = true;
    ++unread;
  }
  if (unread == 0) return;
  const auto is_unread = [&](Id pointer) {
    const Id root = root_of(module, pointer);
    return module[root].is_global && is_unread_variable.get(root);
  };
  const auto note_read = [&](Id pointer) {
    if (!is_unread(pointer)) return;
    is_unread_variable[root_of(module, pointer)] = false;
    --unread;
  };

  std::vector<std::pair<Id, const Function*>> stores;
  for (const Function& function : module.functions) {
    for (Id id : module.list(function.body)) {
      if (unread == 0) return;
      const Inst& inst = module[id];
      if (!may_use_pointer(inst.op)) continue;
      if (is_plain_store(inst)) {
        note_read(inst.stored());
        if (is_unread(inst.pointer())) stores.emplace_back(id, &function);
      } else if (!is_access_chain(inst.op) && inst.op != Op::DebugInst) {
        for_each_possible_pointer(inst, note_read);
      }
    }
    for (Id id : module.list(function.variables)) module[id].for_each_id(note_read);
  }
  for (Id id : declarations) module[id].for_each_id(note_read);
  for (const auto& [id, function] : stores) {
    if (!is_unread(module[id].pointer())) continue;
    module.unlink(id);
    optimizer.note_dead_code(*function);
  }
}

}  // namespace whittle::spirv
