#include "spirv/binary/pasting.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "spirv/ir/annotations.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

Id add_reference_variable(Module& module, Function& function, Id type) {
  const Id variable = create_temporary(module, function, type);
  decorate(module, variable, spv::Decoration::AliasedPointer);
  return variable;
}

bool is_reference(const Module& module, const Inst& value) {
  return is_pointer(module, value.type) && shape(module, value.type).is_data;
}

bool is_undefined_reference(const Module& module, Id id) {
  return module.op(id) == Op::Undef && is_reference(module, module[id]);
}

}  // namespace

void evaluate_in_place(Module& module, Function& function, Id id, Id value) {
  Inst& inst = module[id];
  inst.op = Op::CopyObject;
  inst.literals = 0;
  if (is_reference(module, inst)) {
    const Id variable = add_reference_variable(module, function, inst.type);
    module.emit_before(id, Op::Store, {}, {variable, value});
    value = variable;
    inst.op = Op::Load;
  }
  module.set_operands(inst, {value});
}

void copy_result(Module& module, Function& function, Id id) {
  const Id original = module.insert_before(id, module.clone(id));
  module[original].names = {};
  // The other decorations say how the value is computed, and are not allowed on a copy.
  const bool is_non_uniform = has_trait(module, module[id], kNonUniform);
  module[id].decorations = precision_of(module, module[id]);
  if (is_non_uniform) decorate(module, id, spv::Decoration::NonUniform);
  evaluate_in_place(module, function, id, original);
}

void pass_references_to_continuing(Module& module, const Function& function) {
  // A value's `scratch` is its position. That of a Continuing counts the exits that lead there.
  for (Id id : module.list(function.body)) module[id].scratch = 0;
  IdList continuings;
  uint32_t position = 0;
  for (Id id : module.list(function.body)) {
    Inst& inst = module[id];
    if (inst.op == Op::Exit) ++module[inst.link()].scratch;
    if (inst.op == Op::Continuing) {
      continuings.push_back(id);
      inst.cache = position;
    } else if (!is_marker(inst.op)) {
      inst.scratch = ++position;
    }
    if (inst.op != Op::End || module.op(inst.link()) != Op::Loop) continue;
    const Id continuing = continuings.back();
    continuings.pop_back();
    if (module.op(inst.prev) != Op::Latch) continue;
    for (Id phi : phis(module, inst.link())) {
      Id& next_value = module[phi].operand(1);
      const Inst& value = module[next_value];
      if (!is_reference(module, value) || value.is_global || effect(value.op) == Effect::Inert ||
          value.scratch > module[continuing].cache) {
        continue;
      }
      const IdList each_edge(module[continuing].scratch, next_value);
      next_value = module.insert_after(continuing, module.create(Op::Phi, value.type, each_edge));
    }
  }
}

void define_buffer_references(Module& module) {
  IdList undefined;
  for (Id id : module.list(Section::Globals)) {
    module[id].for_each_id([&](Id operand) {
      if (module.op(operand) == Op::Undef) module[operand].scratch = 1;
    });
    if (!is_undefined_reference(module, id)) continue;
    // Its `scratch` says whether a constant names it.
    module[id].scratch = 0;
    undefined.push_back(id);
  }
  if (undefined.empty()) return;

  for (Function& function : module.functions) {
    boost::unordered_flat_map<uint32_t, Id> loads;
    const Id start = function.is_graph ? module.next(function.body) : function.body;
    for (Id id : module.list(function.body)) {
      module[id].for_each_id([&](Id& operand) {
        if (!is_undefined_reference(module, operand)) return;
        Id& load = loads[operand.index];
        if (!load) {
          const Id type = module.type_of(operand);
          const Id variable = add_reference_variable(module, function, type);
          load = module.insert_after(start, module.create(Op::Load, type, {variable}));
        }
        operand = load;
      });
    }
  }
  for (Id id : undefined) {
    if (module[id].scratch == 0) module.remove_global(id);
  }
}

}  // namespace whittle::spirv
