#include "spirv/transforms/strip.h"

#include "spirv/ir/debug_info.h"

namespace whittle::spirv {
namespace {

/// Sets the `scratch` of each string that what remains uses.
void strip_list(Module& module, Id head) {
  for (Id id : module.list(head)) {
    Inst& inst = module[id];
    inst.names = inst.location = {};
    if (describes_source(module, inst)) {
      module.unlink(id);
      continue;
    }
    inst.for_each_id([&](Id operand) {
      if (module.op(operand) == Op::String) module[operand].scratch = 1;
    });
  }
}

}  // namespace

void strip_debug_info(Module& module) {
  for (Id id : module.list(Section::Sources)) module[id].scratch = 0;
  for (Section section :
       {Section::Imports, Section::AliasScopes, Section::Globals, Section::Trailer}) {
    strip_list(module, module.section(section));
  }
  for (const Function& function : module.functions) {
    module[function.id].names = module[function.id].location = {};
    for (Id list : {function.parameters, function.variables, function.body})
      strip_list(module, list);
  }
  for (Id id : module.list(Section::Sources)) {
    module[id].names = {};
    if (module[id].scratch == 0) module.unlink(id);
  }
  for (Id id : module.list(Section::Processed)) module.unlink(id);
  for (Id id : module.list(Section::Imports)) {
    if (is_debug_set(module.instruction_set(id))) module.unlink(id);
  }
}

}  // namespace whittle::spirv
