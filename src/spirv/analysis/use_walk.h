#pragma once

#include "spirv/ir/views.h"

namespace whittle::spirv {

/// Goes through a function in list order, and tells where each operand is used. That of a phi is
/// used where its edge starts.
class UseWalk {
 public:
  explicit UseWalk(const Module& module) : module_(module), edges_(module) {}

  /// Calls `use(const Id&)` for the operands that are used at this instruction.
  template <typename Use>
  WHITTLE_ALWAYS_INLINE void for_each_use(Id id, const Inst& inst, const Use& use) {
    if (inst.op == Op::Phi || inst.op == Op::DebugInst) return;
    inst.for_each_id(use);
    if (effect(inst.op) < Effect::Terminator) return;
    for_each_use_on_edges(id, inst, use);
  }

 private:
  template <typename Use>
  void for_each_use_on_edges(Id id, const Inst& inst, const Use& use) {
    const auto take_edge = [&](Id label) {
      if (!has_phis(module_, label)) return;
      const uint32_t edge = edges_[label]++;
      for (Id phi : phis(module_, label)) use(module_[phi].operand(edge));
    };
    if (inst.op == Op::Loop) take_edge(id);
    if (inst.op == Op::Exit || inst.op == Op::Latch) take_edge(inst.link());
    if (inst.op == Op::Latch && Latch(inst).is_conditional()) take_edge(inst.next);
    if (inst.op != Op::Cases) return;
    for (Id arm = inst.next; arm != inst.link(); arm = next_arm(module_, arm)) take_edge(arm);
  }

  const Module& module_;
  SideTable<uint32_t> edges_;
};

}  // namespace whittle::spirv
