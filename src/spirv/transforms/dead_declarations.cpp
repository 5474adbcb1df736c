#include "spirv/transforms/dead_declarations.h"

#include "spirv/analysis/calls.h"
#include "spirv/ir/declarations.h"

namespace whittle::spirv {
namespace {

template <typename Predicate>
void prune_interfaces(Module& module, const Predicate& is_removable) {
  for (Id entry : module.list(Section::EntryPoints)) {
    const IdSet used = globals_used_by(module, module[entry]);
    Inst& interface = module[module[entry].link()];
    const auto is_dead = [&](Id id) { return !used.contains(id.index) && is_removable(id); };
    interface.count -= std::ranges::remove_if(interface.args(), is_dead).size();
  }
}

}  // namespace

void remove_unused_interface_variables(Module& module, const Settings& settings) {
  prune_interfaces(module, [&](Id id) {
    const spv::StorageClass storage = storage_of(module, id);
    return !settings.preserve_interface ||
           (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output);
  });
  complete_interfaces(module);
}

void complete_interfaces(Module& module) {
  const std::vector<Id> variables = global_variables(module);
  for (Id entry : module.list(Section::EntryPoints)) {
    IdSet missing = globals_used_by(module, module[entry]);
    Inst& interface = module[module[entry].link()];
    IdList listed(interface.operands, interface.operands + interface.count);
    for (Id id : listed) missing.erase(id.index);
    for (Id id : variables) {
      const spv::StorageClass storage = storage_of(module, id);
      const bool belongs = module.version >= kVersion14 || storage == spv::StorageClass::Input ||
                           storage == spv::StorageClass::Output;
      if (belongs && missing.contains(id.index)) listed.push_back(id);
    }
    module.set_operands(interface, listed);
  }
}

void remove_unused_outputs(Module& module) {
  prune_interfaces(module, [&](Id id) {
    return module.op(id) == Op::Variable && !module[id].initializer() &&
           storage_of(module, id) == spv::StorageClass::Output;
  });
}

}  // namespace whittle::spirv
