#include "spirv/binary/pasting.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/regions.h"

namespace whittle::spirv {

Id add_reference_variable(Module& module, Function& function, Id type) {
  const Id variable = create_temporary(module, function, type);
  decorate(module, variable, spv::Decoration::AliasedPointer);
  return variable;
}

void evaluate_in_place(Module& module, Function& function, Id id, Id value) {
  Inst& inst = module[id];
  inst.op = Op::CopyObject;
  inst.literals = 0;
  if (is_buffer_reference(module, inst)) {
    const Id variable = add_reference_variable(module, function, inst.type);
    module.emit_before(id, Op::Store, {}, {variable, value});
    value = variable;
    inst.op = Op::Load;
  }
  module.set_operands(inst, {value});
}

Id copy_result(Module& module, Function& function, Id id) {
  const Id original = module.insert_before(id, module.clone(id));
  module[original].names = {};
  // The other decorations say how the value is computed, and are not allowed on a copy.
  const bool is_non_uniform = has_trait(module, module[id], kNonUniform);
  module[id].decorations = precision_of(module, module[id]);
  if (is_non_uniform) decorate(module, id, spv::Decoration::NonUniform);
  evaluate_in_place(module, function, id, original);
  return original;
}

}  // namespace whittle::spirv
