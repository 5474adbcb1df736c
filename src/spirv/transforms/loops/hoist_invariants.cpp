#include "spirv/transforms/loops/hoist_invariants.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/speculation.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

class Hoister {
 public:
  explicit Hoister(const Context& context)
      : context_(context), module_(context.module), positions_(module_) {}

  bool run(const Function& function) {
    bool changed = false;
    uint32_t position = 0;
    bool always_runs = false;
    for (Id id = module_.next(function.body); id != function.body;) {
      const Inst& inst = module_[id];
      const Id current = std::exchange(id, inst.next);
      if (inst.op == Op::Loop) loops_.push_back(current);
      if (loops_.empty()) continue;
      positions_[current] = position += 2;
      if (inst.op == Op::End && module_.op(inst.link()) == Op::Loop) loops_.pop_back();
      if (effect(inst.op) > Effect::Inert) always_runs = inst.op == Op::Loop;
      if (is_repeatable(inst)) changed |= hoist(current, always_runs);
    }
    return changed;
  }

 private:
  bool is_repeatable(const Inst& inst) const {
    const bool is_invariant = inst.op == Op::Load
                                  ? is_invariant_load(context_, inst)
                                  : effect(inst.op) <= Effect::Guarded && !inst.is_pinned;
    // A handle is no data, and belongs in the block that uses it.
    return is_invariant && (shape(module_, inst.type).is_data || is_access_chain(inst.op));
  }

  bool hoist(Id id, bool always_runs) {
    const Inst& inst = module_[id];
    uint32_t latest = 0;
    inst.for_each_id([&](Id operand) { latest = std::max(latest, positions_.get(operand)); });
    const auto outermost = std::ranges::partition_point(
        loops_, [&](Id loop) { return positions_.get(loop) < latest; });
    if (outermost == loops_.end()) return false;
    const bool is_harmless = speculation_cost(module_, inst) < kNeverSpeculate;
    if (!is_harmless && !always_runs) return false;
    const Id loop = is_harmless ? *outermost : loops_.back();
    module_.move_before(loop, id, id);
    positions_[id] = positions_.get(loop) - 1;
    return true;
  }

  const Context& context_;
  Module& module_;
  std::vector<Id> loops_;  ///< Those that are open, from the outermost.
  /// Instructions in loops count in even numbers. What is hoisted takes the odd one before its
  /// loop's, and all else has zero.
  SideTable<uint32_t> positions_;
};

}  // namespace

bool hoist_invariants(const Context& context, Function& function) {
  return Hoister(context).run(function);
}

}  // namespace whittle::spirv
