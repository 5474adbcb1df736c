#include "spirv/transforms/dead_declarations.h"

#include "spirv/analysis/calls.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

using spv::Decoration;

bool is_exported(const Module& module, Id id) {
  const Inst& linkage = module[find_decoration(module, id, Decoration::LinkageAttributes)];
  return linkage.count > 0 && linkage[linkage.count - 1] != literal(spv::LinkageType::Import);
}

/// Removes the globals that pass `is_removable` and are used by none but such.
template <typename Predicate>
void remove_unreferenced(Module& module, const Predicate& is_removable) {
  std::vector<uint32_t> uses(module.id_limit());
  const auto count = [&](const Inst& inst) { inst.for_each_id([&](Id id) { ++uses[id.index]; }); };
  for_each_instruction(module, [&](Id, const Inst& inst) {
    const bool is_debug_info = describes_source(module, inst);
    inst.for_each_id(
        [&](Id id) { uses[id.index] += !is_debug_info || module.op(id) != Op::Variable; });
    if (has_interface(inst.op)) count(module[inst.link()]);
    for (Id node : annotation_nodes(module, inst.decorations)) count(module[node]);
    count(module[line_of(module, inst.location)]);
  });
  const Id head = module.section(Section::Globals);
  for (Id id = module.prev(head); id != head; id = module.prev(id)) {
    if (uses[id.index] > 0 || !is_removable(id)) continue;
    module[id].for_each_id([&](Id operand) { --uses[operand.index]; });
    erase(module, id);
  }
  finish_edits(module);
}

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

void remove_dead_functions(Module& module) {
  IdList roots;
  for (Section section :
       {Section::EntryPoints, Section::ExecutionModes, Section::Globals, Section::Trailer}) {
    for (Id id : module.list(section)) {
      if (describes_source(module, module[id])) continue;
      module[id].for_each_id([&](Id operand) { roots.push_back(operand); });
    }
  }
  for (const Function& function : module.functions) {
    if (is_exported(module, function.id)) roots.push_back(function.id);
  }
  std::vector<bool> is_live(module.id_limit());
  for (Id id : call_tree(module, roots)) is_live[id.index] = true;
  std::erase_if(module.functions, [&](const Function& function) {
    if (!is_live[function.id.index]) module[function.id].op = Op::Nop;
    return !is_live[function.id.index];
  });
  module.reindex_functions();
  finish_edits(module);
}

void remove_dead_constants(const Context& context) {
  const Module& module = context.module;
  if (module.declares(spv::Capability::LongCompositesINTEL)) return;
  remove_unreferenced(context.module, [&](Id id) {
    return info(module.op(id)).category == Category::Constant &&
           !has_trait(module, module[id], kBuiltIn) &&
           !(context.settings.preserve_spec_constants &&
             has_decoration(module, id, Decoration::SpecId));
  });
}

void remove_dead_variables(const Context& context) {
  const Module& module = context.module;
  remove_unreferenced(context.module, [&](Id id) {
    return module.op(id) == Op::Variable && !is_exported(module, id) &&
           !(context.settings.preserve_bindings && has_decoration(module, id, Decoration::Binding));
  });
}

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
