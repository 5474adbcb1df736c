#include "spirv/transforms/strip.h"

#include "spirv/ir/debug_info.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

/// Adds the strings that the remaining instructions use to `used_strings`.
void strip_list(Module& module, Id head, SparseSet& used_strings) {
  for (Id id : module.list(head)) {
    Inst& inst = module[id];
    inst.names = inst.location = {};
    if (describes_source(module, inst)) {
      module.unlink(id);
      continue;
    }
    inst.for_each_id([&](Id operand) {
      if (module.op(operand) == Op::String) used_strings.insert(operand);
    });
  }
}

}  // namespace

void strip_debug_info(Module& module) {
  SparseSet used_strings(module);
  for (Section section :
       {Section::Imports, Section::AliasScopes, Section::Globals, Section::Trailer}) {
    strip_list(module, module.section(section), used_strings);
  }
  for (const Function& function : module.functions) {
    module[function.id].names = module[function.id].location = {};
    for (Id list : {function.parameters, function.variables, function.body}) {
      strip_list(module, list, used_strings);
    }
  }
  for (Id id : module.list(Section::Sources)) {
    module[id].names = {};
    if (!used_strings.contains(id)) module.unlink(id);
  }
  for (Id id : module.list(Section::Processed)) module.unlink(id);
  for (Id id : module.list(Section::Imports)) {
    if (is_debug_set(module.instruction_set(id))) module.unlink(id);
  }
}

}  // namespace whittle::spirv
