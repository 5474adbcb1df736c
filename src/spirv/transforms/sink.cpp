#include "spirv/transforms/sink.h"

#include "spirv/analysis/pointers.h"
#include "spirv/analysis/users.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/regions.h"

namespace whittle::spirv {
namespace {

/// An instruction's `scratch` is its arm.
class Sinker {
 public:
  Sinker(const Context& context, const Users& users)
      : context_(context), module_(context.module), users_(users) {}

  void run(const Function& function) {
    arms_.assign(1, {});
    uint32_t arm = 0;
    IdList candidates;
    for (Id id : module_.list(function.body)) {
      Inst& inst = module_[id];
      if (is_marker(inst.op) && !is_opener(inst.op)) arm = arms_[arm].parent;
      inst.scratch = arm;
      if (is_marker(inst.op) && inst.op != Op::End) {
        arms_.push_back({id, arm, arms_[arm].depth + 1});
        arm = arms_.size() - 1;
      }
      if (can_move(inst)) candidates.push_back(id);
    }
    for (size_t i = candidates.size(); i-- > 0;) sink(candidates[i]);
  }

 private:
  struct Arm {
    Id marker;
    uint32_t parent = 0;
    uint32_t depth = 0;
  };

  bool can_move(const Inst& inst) const {
    return is_access_chain(inst.op) || (inst.op == Op::Load && !inst.is_pinned &&
                                        memory_of(context_, inst.pointer()) == Memory::ReadOnly);
  }

  uint32_t common_arm(uint32_t a, uint32_t b) const {
    while (a != b) {
      uint32_t& deeper = arms_[a].depth > arms_[b].depth ? a : b;
      deeper = arms_[deeper].parent;
    }
    return a;
  }

  void sink(Id id) {
    const std::span<const Id> users = users_.of(id);
    if (users.empty()) return;
    uint32_t target = module_[users[0]].scratch;
    for (Id user : users) {
      if (module_.op(user) == Op::Phi) return;
      target = common_arm(target, module_[user].scratch);
    }
    const uint32_t home = module_[id].scratch;
    if (common_arm(home, target) != home) return;
    for (uint32_t arm = target; arm != home; arm = arms_[arm].parent) {
      const Op op = module_.op(arms_[arm].marker);
      if (op == Op::Loop || op == Op::Continuing) target = arms_[arm].parent;
    }
    if (target == home) return;
    module_.move_before(module_.next(last_phi(module_, arms_[target].marker)), id, id);
    module_[id].scratch = target;
    for (Id description : users_.describing(id)) {
      if (module_.op(description) != Op::Nop) erase(module_, description);
    }
  }

  const Context& context_;
  Module& module_;
  const Users& users_;
  std::vector<Arm> arms_;
};

}  // namespace

void sink_loads(const Context& context) {
  pin_volatile_accesses(context);
  const Users users(context.module);
  for (const Function& function : context.module.functions) {
    if (!function.is_graph) Sinker(context, users).run(function);
  }
}

}  // namespace whittle::spirv
