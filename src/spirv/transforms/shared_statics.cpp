#include "spirv/transforms/shared_statics.h"

#include <map>

#include "spirv/analysis/calls.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

bool is_static(const Module& module, Id id) {
  return module.op(id) == Op::Variable && storage_of(module, id) == spv::StorageClass::Private &&
         !has_trait(module, module[id], kLinkage);
}

}  // namespace

void unshare_statics(Module& module) {
  // For each static, the functions that use it. A global that names it counts as one of them.
  SideTable<std::vector<Id>> users(module);
  const auto note_uses = [&](Id user, const Inst& inst) {
    if (inst.op == Op::DebugInst) return;
    inst.for_each_id([&](Id operand) {
      if (!is_static(module, operand)) return;
      std::vector<Id>& list = users[operand];
      if (list.empty() || list.back() != user) list.push_back(user);
    });
  };
  for (Id id : module.list(Section::Globals)) note_uses(id, module[id]);
  for (const Function& function : module.functions) {
    for_each_in_function(module, function,
                         [&](Id, const Inst& inst) { note_uses(function.id, inst); });
  }

  const CallGraph calls(module, CallGraph::Roots::All);
  SparseSet only_entered(module);
  for (Id entry : module.list(Section::EntryPoints)) {
    const Id function = EntryPoint(module[entry]).function();
    if (calls[function].calls == 0) only_entered.insert(function);
  }

  // By function and static. The first function keeps the original.
  std::map<std::pair<uint32_t, uint32_t>, Id> copies;
  for (Id variable : users.keys()) {
    const std::vector<Id>& functions = users[variable];
    if (!std::ranges::all_of(functions, [&](Id id) { return only_entered.contains(id); })) continue;
    for (Id function : std::span(functions).subspan(1)) {
      copies[{function.index, variable.index}] =
          module.insert_after(variable, module.clone(variable));
    }
  }
  const auto redirect = [&](Id function, Inst& inst) {
    inst.for_each_id([&](Id& operand) {
      const auto copy = copies.find({function.index, operand.index});
      if (copy != copies.end()) operand = copy->second;
    });
  };
  for (Id entry : module.list(Section::EntryPoints)) {
    Inst& interface = interface_of(module, entry);
    erase_operands_if(interface, [&](Id id) {
      return is_static(module, id) && !shape(module, value_type(module, id)).is_data &&
             !users.contains(id);
    });
    redirect(EntryPoint(module[entry]).function(), interface);
  }
  if (copies.empty()) return;
  for (const Function& function : module.functions) {
    for_each_in_function(module, function,
                         [&](Id id, const Inst&) { redirect(function.id, module[id]); });
  }
}

}  // namespace whittle::spirv
