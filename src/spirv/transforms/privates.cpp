#include "spirv/transforms/privates.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/side_table.h"
#include "spirv/transforms/shared_statics.h"

namespace whittle::spirv {
namespace {

/// For each private variable, the one function that uses it: none yet, or the variable itself if it
/// must stay. A function that may run more than once has itself as well.
using SoleUsers = SideTable<Id>;

bool is_private(const Inst& inst) {
  return inst.op == Op::Variable && VariableDecl(inst).storage() == spv::StorageClass::Private;
}

/// Whether the instruction would mean the same with this operand in another storage class.
bool takes_any_storage(const Inst& inst, const Id& operand) {
  if (inst.op == Op::CopyMemory || inst.op == Op::DebugInst ||
      info(inst.op).category == Category::Glsl)
    return true;
  return &operand == inst.operands &&
         (inst.op == Op::Load || inst.op == Op::Store || is_access_chain(inst.op));
}

/// Returns the chains that lead into private variables.
IdList find_users(const Module& module, SoleUsers& users) {
  IdList chains;
  for (const Function& function : module.functions) {
    for (Id id : module.list(function.body)) {
      const Inst& inst = module[id];
      if (inst.op == Op::FunctionCall) users[inst.callee()] = inst.callee();
      for_each_possible_pointer(inst, [&](const Id& operand) {
        const Id root = root_of(module, operand);
        if (!is_private(module[root])) return;
        Id& user = users[root];
        const bool is_sole_user = !user || user == function.id;
        user = is_sole_user && takes_any_storage(inst, operand) ? function.id : root;
        if (is_access_chain(inst.op)) chains.push_back(id);
      });
    }
  }
  return chains;
}

void move_to_function_storage(Module& module, Inst& pointer) {
  pointer.type = pointer_type(module, spv::StorageClass::Function, pointee(module, pointer.type));
}

}  // namespace

void localize_privates(const Context& context, FunctionOptimizer& optimizer) {
  Module& module = context.module;
  if (!module.has_private_pointers) return;
  const Id entries = module.section(Section::EntryPoints);
  if (module.next(entries) != module.prev(entries)) unshare_statics(module);
  IdList variables;
  const IdList declarations = declarations_besides_constants(module);
  for (Id id : declarations) {
    if (is_private(module[id]) && !has_trait(module, module[id], kLinkage)) variables.push_back(id);
  }
  if (variables.empty()) return;

  SoleUsers users(module);
  for (Id id : declarations) {
    module[id].for_each_id([&](Id operand) {
      if (is_private(module[operand])) users[operand] = operand;
    });
  }
  for (const Function& function : module.functions) users[function.id] = function.id;
  for (Id entry : module.list(Section::EntryPoints)) users[entry_function(module[entry])] = {};
  const IdList chains = find_users(module, users);

  for (Id id : variables) {
    Inst& variable = module[id];
    const Id user = users.get(id);
    if (!user || users.get(user) == user ||
        shape(module, pointee(module, variable.type)).is_storage_only) {
      continue;
    }
    module.move_before(module.function(user).variables, id, id);
    optimizer.note_change(module.function(user));
    variable.is_global = variable.is_pinned = false;
    variable.operand(0) = literal(spv::StorageClass::Function);
    move_to_function_storage(module, variable);
  }
  for (Id id : chains) {
    if (!module[root_of(module, id)].is_global) move_to_function_storage(module, module[id]);
  }
  for (Id entry : module.list(Section::EntryPoints)) {
    Inst& interface = module[module[entry].link()];
    interface.count -= std::ranges::remove_if(interface.args(), [&](Id id) {
                         return !module[id].is_global;
                       }).size();
  }
  forget_removed_globals(module);
}

}  // namespace whittle::spirv
