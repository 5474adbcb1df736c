#include "spirv/lowering/uniformity.h"

#include "spirv/ir/variables.h"

namespace whittle::spirv {
namespace {

bool reads_uniform_memory(const Module& module, const Inst& load) {
  using enum spv::StorageClass;
  const Id root = root_of(module, load.pointer());
  if (load.is_pinned || module.op(root) != Op::Variable) return false;
  switch (storage_of(module, root)) {
    case PushConstant:
    case UniformConstant: return true;
    case Uniform: return is_read_only(module, root);
    case Input: {
      const auto built_in = decoration_value(module, root, spv::Decoration::BuiltIn);
      return built_in == static_cast<uint32_t>(spv::BuiltIn::WorkgroupId) ||
             built_in == static_cast<uint32_t>(spv::BuiltIn::NumWorkgroups);
    }
    default: return false;
  }
}

/// What the instruction shows to diverge: itself, a region that it leaves, or nothing. An opener
/// diverges if invocations may reach one of its labels along different edges.
Id find_divergent(const Module& module, Id id, const IdList& open, const SparseSet& divergent) {
  const Inst& inst = module[id];
  if (inst.op == Op::Exit) {
    const Id left = module[Exit(inst).label()].link();
    for (size_t i = open.size(); i-- > 0 && open[i] != left;) {
      if (divergent.contains(open[i])) return left;
    }
    return {};
  }
  const bool has_divergent_operand =
      inst.any_id([&](Id value) { return divergent.contains(value); });
  // If invocations leave a loop on different trips, its phis diverge. So then does all that the
  // loop computes from them, which covers the values that are used after it.
  if (inst.op == Op::Latch) return has_divergent_operand ? Latch(inst).loop() : Id{};
  if (has_divergent_operand) return id;
  if (inst.op == Op::Phi || is_marker(inst.op)) return {};
  if (inst.op == Op::Load) return reads_uniform_memory(module, inst) ? Id{} : id;
  return effect(inst.op) > Effect::Guarded ? id : Id{};
}

}  // namespace

void find_uniform_choices(const Module& module, const Function& function, SparseSet& uniform) {
  SparseSet divergent(module);
  for (Id parameter : module.list(function.parameters)) divergent.insert(parameter);
  // All values start as uniform, and each sweep carries divergence around one more back edge.
  for (bool changed = true; std::exchange(changed, false);) {
    uniform.clear();
    IdList open;
    Id region;
    for (Id id : module.list(function.body)) {
      const Inst& inst = module[id];
      if (is_marker(inst.op)) region = is_opener(inst.op) ? id : inst.link();
      if (is_opener(inst.op)) open.push_back(id);
      if (inst.op == Op::End) open.pop_back();
      if (inst.op == Op::Phi || inst.op == Op::Select) {
        const Id chooser = inst.op == Op::Phi ? region : inst.condition();
        changed |= divergent.contains(chooser) && divergent.insert(id);
        if (!divergent.contains(chooser)) uniform.insert(id);
      }
      if (const Id found = find_divergent(module, id, open, divergent))
        changed |= divergent.insert(found);
    }
  }
}

}  // namespace whittle::spirv
