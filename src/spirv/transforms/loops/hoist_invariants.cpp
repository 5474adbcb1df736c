#include "spirv/transforms/loops/hoist_invariants.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/speculation.h"

namespace whittle::spirv {
namespace {

/// An instruction's `scratch` is its position, in even numbers. What is hoisted takes the odd one
/// before its loop's.
class Hoister {
 public:
  explicit Hoister(const Context& context) : context_(context), module_(context.module) {}

  void run(const Function& function) {
    for (Id list : {function.parameters, function.variables}) {
      for (Id id : module_.list(list)) module_[id].scratch = 0;
    }
    uint32_t position = 0;
    bool always_runs = false;
    for (Id id = module_.next(function.body); id != function.body;) {
      Inst& inst = module_[id];
      const Id current = std::exchange(id, inst.next);
      inst.scratch = position += 2;
      if (inst.op == Op::Loop) loops_.push_back(current);
      if (inst.op == Op::End && module_.op(inst.link()) == Op::Loop) loops_.pop_back();
      if (effect(inst.op) > Effect::Inert) always_runs = inst.op == Op::Loop;
      if (!loops_.empty() && is_repeatable(inst)) hoist(current, always_runs);
    }
  }

 private:
  bool is_repeatable(const Inst& inst) const {
    if (inst.is_pinned) return false;
    if (inst.op == Op::Load) {
      return shape(module_, inst.type).is_data &&
             memory_of(context_, inst.pointer()) == Memory::ReadOnly;
    }
    // A handle belongs in the block that uses it.
    return effect(inst.op) <= Effect::Guarded &&
           (shape(module_, inst.type).is_data || is_access_chain(inst.op));
  }

  void hoist(Id id, bool always_runs) {
    Inst& inst = module_[id];
    uint32_t latest = 0;
    inst.for_each_id([&](Id operand) {
      if (!module_[operand].is_global) latest = std::max(latest, module_[operand].scratch);
    });
    const auto outermost = std::ranges::partition_point(
        loops_, [&](Id loop) { return module_[loop].scratch < latest; });
    if (outermost == loops_.end()) return;
    const bool is_harmless = speculation_cost(module_, inst) < kNeverSpeculate;
    if (!is_harmless && !always_runs) return;
    const Id loop = is_harmless ? *outermost : loops_.back();
    module_.move_before(loop, id, id);
    inst.scratch = module_[loop].scratch - 1;
  }

  const Context& context_;
  Module& module_;
  std::vector<Id> loops_;
};

}  // namespace

void hoist_invariants(const Context& context) {
  pin_volatile_accesses(context);
  for (const Function& function : context.module.functions) {
    if (!function.is_graph) Hoister(context).run(function);
  }
}

}  // namespace whittle::spirv
