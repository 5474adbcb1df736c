#include "spirv/lowering/uniformity.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"

namespace whittle::spirv {

Uniformity::Uniformity(const Module& module, const Function& function)
    : module_(module), diverges_(module.id_limit()), regions_(module.id_limit()) {
  for (Id parameter : module.list(function.parameters)) mark(parameter);
  // All values start as uniform, and each sweep carries divergence around one more back edge.
  do {
    changed_ = false;
    IdList open;
    Id region;
    for (Id id : module.list(function.body)) {
      const Inst& inst = module[id];
      if (is_marker(inst.op)) region = is_opener(inst.op) ? id : inst.link();
      if (is_opener(inst.op)) open.push_back(id);
      if (inst.op == Op::End) open.pop_back();
      if (inst.op == Op::Phi) regions_[id.index] = region;
      visit(id, open);
    }
  } while (changed_);
}

bool Uniformity::choice_diverges(Id id) const {
  if (id.index >= regions_.size()) return true;
  if (module_.op(id) == Op::Select) return diverges(module_[id].condition());
  return !regions_[id.index] || diverges(regions_[id.index]);
}

void Uniformity::mark(Id id) {
  changed_ |= !diverges_[id.index];
  diverges_[id.index] = true;
}

void Uniformity::visit(Id id, const IdList& open) {
  const Inst& inst = module_[id];
  const bool has_divergent_operand = inst.any_id([&](Id operand) { return diverges(operand); });
  switch (inst.op) {
    case Op::Exit: {
      const Id left = module_[inst.link()].link();
      for (size_t i = open.size(); i-- > 0 && open[i] != left;) {
        if (diverges(open[i])) return mark(left);
      }
      return;
    }
    case Op::Latch:
      if (has_divergent_operand) mark(inst.link());
      return;
    // The phis of a loop that invocations leave on different trips diverge, and with them all that
    // the loop computes from them and that is used after it.
    case Op::Phi:
      if (has_divergent_operand || choice_diverges(id)) mark(id);
      return;
    case Op::Load:
      if (has_divergent_operand || !reads_uniform_memory(inst)) mark(id);
      return;
    default:
      if (has_divergent_operand || (effect(inst.op) > Effect::Guarded && !is_marker(inst.op)))
        mark(id);
  }
}

bool Uniformity::reads_uniform_memory(const Inst& load) const {
  using enum spv::StorageClass;
  const Id root = root_of(module_, load.pointer());
  if (load.is_pinned || module_.op(root) != Op::Variable) return false;
  switch (storage_of(module_, root)) {
    case PushConstant:
    case UniformConstant: return true;
    case Uniform: return is_read_only(module_, root);
    case Input: {
      const auto built_in = decoration_value(module_, root, spv::Decoration::BuiltIn);
      return built_in == static_cast<uint32_t>(spv::BuiltIn::WorkgroupId) ||
             built_in == static_cast<uint32_t>(spv::BuiltIn::NumWorkgroups);
    }
    default: return false;
  }
}

}  // namespace whittle::spirv
