#include "spirv/lowering/uniformity.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"

namespace whittle::spirv {

Uniformity::Uniformity(const Module& module, const Function& function)
    : module_(module), id_limit_(module.id_limit()), divergent_(module), regions_(module) {
  for (Id parameter : module.list(function.parameters)) divergent_.insert(parameter);
  // All values start as uniform, and each sweep carries divergence around one more back edge.
  for (bool changed = true; std::exchange(changed, false);) {
    IdList open;
    Id region;
    for (Id id : module.list(function.body)) {
      const Inst& inst = module[id];
      if (is_marker(inst.op)) region = is_opener(inst.op) ? id : inst.link();
      if (is_opener(inst.op)) open.push_back(id);
      if (inst.op == Op::End) open.pop_back();
      if (inst.op == Op::Phi) regions_[id] = region;
      if (const Id found = find_divergent(id, open)) changed |= divergent_.insert(found);
    }
  }
}

bool Uniformity::choice_diverges(Id id) const {
  if (id.index >= id_limit_) return true;
  if (module_.op(id) == Op::Select) return diverges(module_[id].condition());
  return !regions_.get(id) || diverges(regions_.get(id));
}

Id Uniformity::find_divergent(Id id, const IdList& open) const {
  const Inst& inst = module_[id];
  if (inst.op == Op::Exit) {
    const Id left = module_[Exit(inst).label()].link();
    for (size_t i = open.size(); i-- > 0 && open[i] != left;) {
      if (diverges(open[i])) return left;
    }
    return {};
  }
  const bool has_divergent_operand = inst.any_id([&](Id operand) { return diverges(operand); });
  // If invocations leave a loop on different trips, its phis diverge. So then does all that the
  // loop computes from them, which covers the values that are used after it.
  if (inst.op == Op::Latch) return has_divergent_operand ? Latch(inst).loop() : Id{};
  if (has_divergent_operand) return id;
  if (inst.op == Op::Phi) return choice_diverges(id) ? id : Id{};
  if (inst.op == Op::Load) return reads_uniform_memory(inst) ? Id{} : id;
  return effect(inst.op) > Effect::Guarded && !is_marker(inst.op) ? id : Id{};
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
