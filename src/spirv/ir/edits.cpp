#include "spirv/ir/edits.h"

#include "spirv/ir/debug_info.h"
#include "spirv/ir/traversal.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

bool is_declaration(Op op) {
  return info(op).category == Category::Type || info(op).category == Category::Constant ||
         VariableDecl::matches(op) || op == Op::Undef;
}

void resolve_references(Module& module, Inst& inst) {
  module.resolve_operands(inst);
  if (info(inst.op).has_type) inst.type = module.resolve(inst.type);
  for (Id node = inst.decorations; node; node = module[node].link()) {
    module.resolve_operands(module[node]);
  }
  for (Id part : {line_of(module, inst.location), scope_of(module, inst.location)}) {
    module.resolve_operands(module[part]);
  }
}

}  // namespace

bool order_globals(Module& module) {
  const Id head = module.section(Section::Globals);
  std::vector<bool> is_placed(module.id_limit());
  std::vector<bool> is_announced(module.id_limit());
  std::vector<Id> order;
  for (Id id : module.list(head)) {
    if (module.op(id) != Op::TypeForwardPointer) continue;
    is_announced[ForwardPointer(module[id]).pointer_type().index] = is_placed[id.index] = true;
    order.push_back(id);
  }

  std::vector<bool> is_open(module.id_limit());
  std::vector<Id> stack;
  bool has_cycle = false;
  for (Id root : module.list(head)) {
    stack.push_back(root);
    while (!stack.empty()) {
      const Id id = stack.back();
      const Inst& inst = module[id];
      if (is_placed[id.index] || is_open[id.index]) {
        if (!is_placed[id.index]) order.push_back(id);
        is_placed[id.index] = true;
        stack.pop_back();
        continue;
      }
      is_open[id.index] = true;
      const bool is_type = info(inst.op).category == Category::Type;
      const auto need = [&](Id used) {
        if (!is_declaration(module.op(used)) || (is_type && is_announced[used.index])) return;
        if (!is_open[used.index]) return stack.push_back(used);
        has_cycle |= !is_placed[used.index];
      };
      inst.for_each_id(need);
      if (info(inst.op).has_type) need(inst.type);
      for (Id node = inst.decorations; node; node = module[node].link())
        module[node].for_each_id(need);
    }
  }
  for (Id id : order) module.move_before(head, id, id);
  return !has_cycle;
}

void finish_edits(Module& module) {
  const auto is_gone = [&](Id id) { return module.op(id) == Op::Nop; };
  for_each_instruction(module, [&](Id id, Inst& inst) {
    resolve_references(module, inst);
    if (has_interface(inst.op)) {
      Inst& interface = module[inst.link()];
      module.resolve_operands(interface);
      erase_operands_if(interface, is_gone);
    } else if (inst.op == Op::DebugInst && !inst.is_global && inst.any_id(is_gone)) {
      module.unlink(id);
    }
  });
  forget_removed_globals(module);
  order_globals(module);
}

Id Emitter::extract(Id composite, uint32_t index) const {
  return (*this)(Op::CompositeExtract, member_type(module, module.type_of(composite), index),
                 {composite, literal(index)}, literals_from(1));
}

Id Emitter::chain(Id base, Operands indices, Id part) const {
  IdList operands{base};
  operands.insert(operands.end(), indices.begin(), indices.end());
  const spv::StorageClass storage = storage_class(module, module.type_of(base));
  return (*this)(Op::AccessChain, pointer_type(module, storage, part), operands);
}

void insert_operands(Module& module, Inst& inst, uint32_t position, Operands added) {
  IdList operands(inst.args());
  operands.insert(operands.begin() + position, added.begin(), added.end());
  module.set_operands(inst, operands);
}

void rewrite(Module& module, Inst& inst, Op op, Operands operands, LiteralMask literals) {
  inst.op = op;
  inst.literals = literals;
  module.set_operands(inst, operands);
}

}  // namespace whittle::spirv
