#include "spirv/transforms/loops/fusion.h"

#include "spirv/analysis/loops.h"
#include "spirv/analysis/pointers.h"
#include "spirv/ir/regions.h"
#include "spirv/transforms/loops/loop_edits.h"

namespace whittle::spirv {
namespace {

/// Every pair of accesses is compared, so the size of the loops is bounded.
constexpr size_t kMaxFusedSize = 2000;
constexpr uint32_t kMaxBoundDepth = 4;

class Fuser {
 public:
  Fuser(const Context& context, const CountedLoop& first, const CountedLoop& second)
      : context_(context), module_(context.module), first_(first), second_(second) {}

  bool can_fuse(uint32_t max_registers) const {
    if (!is_plain(module_, first_) || !is_plain(module_, second_)) return false;
    const LoopMembers members(module_, first_.loop);
    // The two counters become one.
    const uint32_t pressure =
        register_pressure(module_, first_.loop) + register_pressure(module_, second_.loop) - 1;
    return pressure <= max_registers && count_alike() && !uses_results(members) &&
           keeps_memory_order();
  }

  void fuse() {
    const Id first_end = module_[first_.loop].link();
    const Id second_end = module_[second_.loop].link();
    const Id second_phis = last_phi(module_, second_.loop);
    forget_trip_hints(module_, first_.loop);
    // Each part of the second loop joins the same part of the first: what precedes it, its test,
    // its phis, its body and its continuing part.
    move(first_end, second_.loop, first_.loop);
    move(second_phis, second_.guard, first_.guard);
    move(second_.loop, module_.next(second_phis), module_.next(first_.loop));
    move(module_[second_.guard].link(), module_.prev(second_.continuing),
         module_.prev(first_.continuing));
    move(second_.continuing, module_.prev(second_end), module_.prev(first_end));
    module_.unlink(second_.loop, second_end);
    module_.replace(second_.counter, first_.counter);
  }

 private:
  void move(Id before, Id after, Id position) {
    if (module_.next(before) != after) {
      module_.move_before(position, module_.next(before), module_.prev(after));
    }
  }

  bool count_alike() const {
    return first_.step == second_.step && first_.exits_when == second_.exits_when &&
           module_.op(first_.comparison) == module_.op(second_.comparison) &&
           are_equal(first_.start, second_.start) && are_equal(first_.bound, second_.bound);
  }

  /// Each loop may load or compute the same bound for itself.
  bool are_equal(Id a, Id b, uint32_t depth = 0) const {
    if (a == b) return true;
    const Inst& one = module_[a];
    const Inst& other = module_[b];
    const bool is_fixed = effect(one.op) <= Effect::Guarded || is_invariant_load(context_, one);
    if (!is_fixed || one.is_global || one.is_pinned || depth == kMaxBoundDepth ||
        one.op != other.op || one.type != other.type || one.count != other.count ||
        one.decorations != other.decorations) {
      return false;
    }
    for (uint32_t i = 0; i < one.count; ++i) {
      if (one.is_literal(i) ? one[i] != other[i] : !are_equal(one[i], other[i], depth + 1))
        return false;
    }
    return true;
  }

  bool uses_results(const LoopMembers& first_members) const {
    const auto is_result = [&](Id operand) { return first_members.contains(operand); };
    for (Id id : module_.between(module_[first_.loop].link(), module_[second_.loop].link())) {
      if (module_[id].any_id(is_result)) return true;
    }
    return false;
  }

  IdList accesses_between(Id before, Id after) const {
    IdList accesses;
    for (Id id : module_.between(before, after)) {
      if (module_.op(id) == Op::Load || module_.op(id) == Op::Store) accesses.push_back(id);
    }
    return accesses;
  }

  bool keeps_memory_order() const {
    const Id first_end = module_[first_.loop].link();
    const IdList body = accesses_between(first_.guard, first_.continuing);
    // What comes before the second guard will run before the first body.
    const IdList early = accesses_between(first_end, second_.guard);
    const IdList late = accesses_between(second_.guard, module_[second_.loop].link());
    for (Id a : accesses_between(first_.loop, first_end)) {
      const auto conflicts = [&](Id b) { return may_conflict(context_, module_[a], module_[b]); };
      if (std::ranges::any_of(early, conflicts)) return false;
      const bool is_in_body = std::ranges::count(body, a) > 0;
      for (Id b : late) {
        if (!conflicts(b)) continue;
        const std::optional<int64_t> distance = trip_distance(
            context_, {first_, module_[a].pointer()}, {second_, module_[b].pointer()});
        if (!is_in_body || !distance || *distance > 0) return false;
      }
    }
    return true;
  }

  const Context& context_;
  Module& module_;
  const CountedLoop& first_;
  const CountedLoop& second_;
};

bool may_move_up(const Inst& inst) {
  return effect(inst.op) <= Effect::Guarded || inst.op == Op::DebugInst ||
         ((inst.op == Op::Load || inst.op == Op::Store) && !inst.is_pinned);
}

/// Joins the next loop to `loop`, if what stands between them can go before both.
bool fuse_with_next(const Context& context, Id loop, uint32_t max_registers) {
  Module& module = context.module;
  Id next = module.next(module[loop].link());
  while (may_move_up(module[next])) next = module.next(next);
  if (module.op(next) != Op::Loop) return false;
  uint32_t size = 0;
  for (Id id : module.between(loop, module[next].link())) {
    if (++size > kMaxFusedSize) return false;
    module.resolve_operands(module[id]);
  }
  const std::optional<CountedLoop> first = as_counted(module, loop);
  const std::optional<CountedLoop> second = as_counted(module, next);
  if (!first || !second) return false;
  Fuser fuser(context, *first, *second);
  if (!fuser.can_fuse(max_registers)) return false;
  fuser.fuse();
  return true;
}

}  // namespace

void fuse_loops(const Context& context, Function& function, uint32_t max_registers) {
  Module& module = context.module;
  bool changed = false;
  for (Id id : module.list(function.body)) {
    module.resolve_operands(module[id]);
    while (module.op(id) == Op::Loop && fuse_with_next(context, id, max_registers)) changed = true;
  }
  if (changed) module.resolve_list(function.body);
}

}  // namespace whittle::spirv
