#include "spirv/analysis/calls.h"

#include "spirv/ir/traversal.h"

namespace whittle::spirv {

std::vector<Id> call_tree(const Module& module, Operands roots) {
  IdSet is_found;
  std::vector<Id> found;
  const auto add = [&](Id id) {
    if (module.op(id) == Op::Function && is_found.insert(id.index).second) found.push_back(id);
  };
  for (Id root : roots) add(root);
  for (size_t next = 0; next < found.size();) {
    for (Id id : module.list(module.function(found[next++]).body)) module[id].for_each_id(add);
  }
  return found;
}

IdSet globals_used_by(const Module& module, const Inst& entry) {
  IdSet used;
  const auto mark = [&](Id id) {
    // A variable's initializer may be another variable.
    while (module[id].is_global && used.insert(id.index).second && module.op(id) == Op::Variable) {
      id = module[id].initializer();
    }
  };
  for (Id function : call_tree(module, {entry_function(entry)})) {
    for_each_in_function(module, module.function(function),
                         [&](Id, const Inst& inst) { inst.for_each_id(mark); });
  }
  return used;
}

spv::ExecutionModel stage_of(const Inst& entry) {
  return entry.enumerant<spv::ExecutionModel>(entry.op == Op::EntryPoint ? 0 : 1);
}

std::optional<spv::ExecutionModel> only_stage(const Module& module) {
  std::optional<spv::ExecutionModel> stage;
  for (Id entry : module.list(Section::EntryPoints)) {
    if (stage && stage != stage_of(module[entry])) return std::nullopt;
    stage = stage_of(module[entry]);
  }
  return stage;
}

}  // namespace whittle::spirv
