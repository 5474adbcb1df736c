#include "spirv/flags/walk.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

bool is_declaration(Op op) {
  return info(op).category == Category::Type || info(op).category == Category::Constant ||
         op == Op::Variable || op == Op::UntypedVariableKHR || op == Op::Undef;
}

void order_globals(Module& module) {
  const Id head = module.section(Section::Globals);
  std::vector<bool> is_placed(module.id_limit());
  std::vector<bool> is_announced(module.id_limit());
  std::vector<Id> order;
  for (Id id : module.list(head)) {
    if (module.op(id) != Op::TypeForwardPointer) continue;
    is_announced[module[id][0].index] = is_placed[id.index] = true;
    order.push_back(id);
  }

  std::vector<bool> is_open(module.id_limit());
  std::vector<Id> stack;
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
        if (is_declaration(module.op(used)) && !is_open[used.index] &&
            !(is_type && is_announced[used.index])) {
          stack.push_back(used);
        }
      };
      inst.for_each_id(need);
      if (info(inst.op).has_type) need(inst.type);
      for (Id node = inst.decorations; node; node = module[node].link())
        module[node].for_each_id(need);
    }
  }
  for (Id id : order) module.move_before(head, id, id);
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

Users::Users(const Module& module) : users_(module.id_limit()), describers_(module.id_limit()) {
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    Table& table = describes_source(module, inst) ? describers_ : users_;
    inst.for_each_id([&](Id operand) {
      std::vector<Id>& list = table[operand.index];
      if (list.empty() || list.back() != id) list.push_back(id);
    });
    for (Id node = inst.decorations; node; node = module[node].link()) {
      module[node].for_each_id([&](Id operand) { users_[operand.index].push_back(id); });
    }
  });
}

void erase_unused(Module& module, std::span<const Id> candidates) {
  if (candidates.empty()) return;
  for (const Function& function : module.functions) module.resolve_list(function.body);
  const Users users(module);
  const auto is_gone = [&](Id id) { return module.op(id) == Op::Nop; };
  for (size_t i = candidates.size(); i-- > 0;) {
    const Id id = candidates[i];
    if (is_gone(id) || module.op(id) == Op::Forward) continue;
    if (std::ranges::all_of(users.of(id), is_gone)) erase(module, id);
  }
}

void finish_edits(Module& module) {
  const auto is_gone = [&](Id id) { return module.op(id) == Op::Nop; };
  for_each_instruction(module, [&](Id id, Inst& inst) {
    resolve_references(module, inst);
    if (has_interface(inst.op)) {
      Inst& interface = module[inst.link()];
      module.resolve_operands(interface);
      interface.count -= std::ranges::remove_if(interface.args(), is_gone).size();
    } else if (inst.op == Op::DebugInst && !inst.is_global) {
      if (inst.any_id([&](Id operand) { return is_gone(operand); })) module.unlink(id);
    }
  });
  forget_removed_globals(module);
  order_globals(module);
}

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

Id Emitter::extract(Id composite, uint32_t index) const {
  return (*this)(Op::CompositeExtract, member_type(module, module.type_of(composite), index),
                 {composite, literal(index)}, literals_from(1));
}

void rewrite(Module& module, Inst& inst, Op op, Operands operands, LiteralMask literals) {
  inst.op = op;
  inst.literals = literals;
  module.set_operands(inst, operands);
}

}  // namespace whittle::spirv
