#include "spirv/transforms/sink.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

/// Arms have numbers and form a tree. Its root, arm 0, is the function's body.
class Sinker {
 public:
  explicit Sinker(const Context& context)
      : context_(context), module_(context.module), needed_in_(module_), moved_(module_) {}

  void run(const Function& function) {
    // Going backward, each instruction is met when all of its users have their final place.
    const std::vector<Place> places = number_arms(function);
    for (size_t i = places.size(); i-- > 0;) {
      const auto [id, home] = places[i];
      const uint32_t arm = needed_in_.contains(id) ? sink(id, home) : home;
      note_uses(module_[id], arm);
    }
    if (moved_.empty()) return;
    for (Id id : module_.list(function.body)) {
      const auto has_moved = [&](Id operand) { return moved_.contains(operand); };
      if (module_.op(id) == Op::DebugInst && module_[id].any_id(has_moved)) module_.unlink(id);
    }
  }

 private:
  struct Arm {
    Id marker;
    uint32_t parent = 0;
    uint32_t depth = 0;
  };
  struct Place {
    Id id;
    uint32_t arm;
  };

  std::vector<Place> number_arms(const Function& function) {
    std::vector<Place> places;
    uint32_t arm = 0;
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      if (is_marker(inst.op) && !is_opener(inst.op)) arm = arms_[arm].parent;
      if (inst.op != Op::DebugInst) places.push_back({id, arm});
      // A phi's operands stay where they are, as if the whole function needed them.
      if (inst.op == Op::Phi) note_uses(inst, 0);
      if (is_marker(inst.op) && inst.op != Op::End) {
        arms_.push_back({id, arm, arms_[arm].depth + 1});
        arm = arms_.size() - 1;
      }
    }
    return places;
  }

  void note_uses(const Inst& user, uint32_t arm) {
    user.for_each_id([&](Id operand) {
      const Inst& used = module_[operand];
      if (!is_access_chain(used.op) && !is_invariant_load(context_, used)) return;
      const uint32_t* others = needed_in_.find(operand);
      needed_in_[operand] = others != nullptr ? common_arm(*others, arm) : arm;
    });
  }

  uint32_t common_arm(uint32_t a, uint32_t b) const {
    while (a != b) {
      uint32_t& deeper = arms_[a].depth > arms_[b].depth ? a : b;
      deeper = arms_[deeper].parent;
    }
    return a;
  }

  /// Returns the arm in which the instruction then stands.
  uint32_t sink(Id id, uint32_t home) {
    uint32_t target = needed_in_[id];
    if (common_arm(home, target) != home) return home;
    for (uint32_t arm = target; arm != home; arm = arms_[arm].parent) {
      const Op op = module_.op(arms_[arm].marker);
      if (op == Op::Loop || op == Op::Continuing) target = arms_[arm].parent;
    }
    if (target == home) return home;
    module_.move_before(module_.next(last_phi(module_, arms_[target].marker)), id, id);
    moved_.insert(id);
    return target;
  }

  const Context& context_;
  Module& module_;
  std::vector<Arm> arms_{Arm{}};
  /// For what can move, the innermost arm that holds all users met so far.
  SideTable<uint32_t> needed_in_;
  SparseSet moved_;
};

}  // namespace

void sink_loads(const Context& context, Function& function) { Sinker(context).run(function); }

}  // namespace whittle::spirv
