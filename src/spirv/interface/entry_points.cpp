#include "spirv/interface/entry_points.h"

#include "spirv/analysis/calls.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"

namespace whittle::spirv {
namespace {

template <typename Predicate>
void prune_interfaces(Module& module, const Predicate& is_removable) {
  for (Id entry : module.list(Section::EntryPoints)) {
    const IdSet used = globals_used_by(module, module[entry]);
    erase_operands_if(interface_of(module, entry),
                      [&](Id id) { return !used.contains(id.index) && is_removable(id); });
  }
}

}  // namespace

void remove_unused_interface_variables(Module& module, const Settings& settings) {
  prune_interfaces(module, [&](Id id) {
    return !settings.preserve_interface || !is_input_or_output(module, id);
  });
  complete_interfaces(module);
}

void complete_interfaces(Module& module) {
  for (Id entry : module.list(Section::EntryPoints)) {
    Inst& interface = interface_of(module, entry);
    // Linking may have made one variable of two that were listed.
    IdSet listed;
    erase_operands_if(interface, [&](Id id) { return !listed.insert(id.index); });
    IdList missing;
    for (const auto& [index, unused] : globals_used_by(module, module[entry])) {
      const Id id{index};
      if (!VariableDecl::matches(module.op(id)) || listed.contains(index)) continue;
      if (module.version >= kVersion14 || is_input_or_output(module, id)) missing.push_back(id);
    }
    std::ranges::sort(missing, {}, &Id::index);
    insert_operands(module, interface, interface.count, missing);
  }
}

void remove_unused_outputs(Module& module) {
  prune_interfaces(module, [&](Id id) {
    return module.op(id) == Op::Variable && !module[id].initializer() &&
           storage_of(module, id) == spv::StorageClass::Output;
  });
}

}  // namespace whittle::spirv
