#include "spirv/lowering/shared_statics.h"

#include <map>

#include "spirv/ir/declarations.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/resource_types.h"

namespace whittle::spirv {
namespace {

bool is_static(const Module& module, Id id) {
  return module.op(id) == Op::Variable && storage_of(module, id) == spv::StorageClass::Private &&
         !has_trait(module, module[id], kLinkage);
}

/// A flag by id for the functions that run only as an entry point.
std::vector<bool> uncalled_entry_functions(const Module& module) {
  std::vector<bool> flags(module.id_limit());
  for (Id entry : module.list(Section::EntryPoints)) {
    flags[entry_function(module[entry]).index] = true;
  }
  for_each_in_bodies(module, [&](Id, const Inst& inst) {
    if (inst.op == Op::FunctionCall) flags[inst.callee().index] = false;
  });
  return flags;
}

}  // namespace

void unshare_statics(Module& module) {
  const ResourceTypes types(module);
  const std::vector<bool> is_entry = uncalled_entry_functions(module);
  // For each static, the functions that use it. A global that names it counts as one of them.
  std::map<uint32_t, std::vector<Id>> users;
  const auto note_uses = [&](Id user, const Inst& inst) {
    if (inst.op == Op::DebugInst) return;
    inst.for_each_id([&](Id operand) {
      if (!is_static(module, operand)) return;
      std::vector<Id>& list = users[operand.index];
      if (list.empty() || list.back() != user) list.push_back(user);
    });
  };
  for (Id id : module.list(Section::Globals)) note_uses(id, module[id]);
  for (const Function& function : module.functions) {
    for_each_in_function(module, function,
                         [&](Id, const Inst& inst) { note_uses(function.id, inst); });
  }

  // By function and static. The first function keeps the original.
  std::map<std::pair<uint32_t, uint32_t>, Id> copies;
  for (const auto& [index, functions] : users) {
    if (!std::ranges::all_of(functions, [&](Id id) { return is_entry[id.index]; })) continue;
    for (Id function : std::span(functions).subspan(1)) {
      copies[{function.index, index}] = module.insert_after(Id{index}, module.clone(Id{index}));
    }
  }
  const auto redirect = [&](Id function, const Inst& inst) {
    inst.for_each_id([&](Id& operand) {
      const auto copy = copies.find({function.index, operand.index});
      if (copy != copies.end()) operand = copy->second;
    });
  };
  for (Id entry : module.list(Section::EntryPoints)) {
    Inst& interface = module[module[entry].link()];
    interface.count -=
        std::ranges::remove_if(interface.args(), [&](Id id) {
          return is_static(module, id) && types.points_to_copy(id) && !users.contains(id.index);
        }).size();
    redirect(entry_function(module[entry]), interface);
  }
  if (copies.empty()) return;
  for (const Function& function : module.functions) {
    for_each_in_function(module, function,
                         [&](Id, const Inst& inst) { redirect(function.id, inst); });
  }
}

}  // namespace whittle::spirv
