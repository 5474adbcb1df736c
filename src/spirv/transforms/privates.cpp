#include "spirv/transforms/privates.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/debug_info.h"

namespace whittle::spirv {
namespace {

// A private variable's `scratch` is the function that uses it, or one of these.
constexpr uint32_t kUnused = 0;
constexpr uint32_t kMustStay = ~0U;

bool is_private(const Inst& inst) {
  return inst.op == Op::Variable &&
         inst.enumerant<spv::StorageClass>(0) == spv::StorageClass::Private;
}

/// Whether the instruction would mean the same with this operand in another storage class.
bool takes_any_storage(const Inst& inst, const Id& operand) {
  if (inst.op == Op::CopyMemory || inst.op == Op::DebugInst ||
      info(inst.op).category == Category::Glsl)
    return true;
  return &operand == inst.operands &&
         (inst.op == Op::Load || inst.op == Op::Store || is_access_chain(inst.op));
}

/// Returns the chains that lead into private variables. Marks called functions in their `scratch`.
IdList find_users(Module& module) {
  IdList chains;
  for (const Function& function : module.functions) {
    for (Id id : module.list(function.body)) {
      const Inst& inst = module[id];
      if (inst.op == Op::FunctionCall) module[inst.callee()].scratch = kMustStay;
      for_each_possible_pointer(inst, [&](const Id& operand) {
        Inst& root = module[root_of(module, operand)];
        if (!is_private(root)) return;
        const bool is_sole_user = root.scratch == kUnused || root.scratch == function.id.index;
        root.scratch =
            is_sole_user && takes_any_storage(inst, operand) ? function.id.index : kMustStay;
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

void localize_privates(const Context& context) {
  Module& module = context.module;
  IdList variables;
  for (Id id : module.list(Section::Globals)) {
    Inst& inst = module[id];
    if (is_private(inst)) {
      variables.push_back(id);
      inst.scratch = has_trait(module, inst, kLinkage) ? kMustStay : kUnused;
    }
  }
  if (variables.empty()) return;

  for (Section section : {Section::Globals, Section::Trailer}) {
    for (Id id : module.list(section)) {
      if (describes_source(module, module[id])) continue;
      module[id].for_each_id([&](Id operand) {
        if (is_private(module[operand])) module[operand].scratch = kMustStay;
      });
    }
  }
  for (const Function& function : module.functions) module[function.id].scratch = kMustStay;
  for (Id entry : module.list(Section::EntryPoints))
    module[entry_function(module[entry])].scratch = kUnused;
  const IdList chains = find_users(module);

  for (Id id : variables) {
    Inst& variable = module[id];
    if (variable.scratch == kUnused || variable.scratch == kMustStay ||
        module[Id{variable.scratch}].scratch == kMustStay ||
        shape(module, pointee(module, variable.type)).is_storage_only) {
      continue;
    }
    module.move_before(module.function(Id{variable.scratch}).variables, id, id);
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
