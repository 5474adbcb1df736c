#include "spirv/transforms/dead_code.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/slots.h"

namespace whittle::spirv {
namespace {

bool gathers_lanes(Op op) {
  return op == Op::CompositeInsert || op == Op::CompositeConstruct || op == Op::VectorShuffle;
}

bool loads_from(const Module& module, const Inst& inst, spv::StorageClass storage) {
  return inst.op == Op::Load && storage_class(module, module.type_of(inst.pointer())) == storage;
}

/// The branches in a loop whose conditions depend on what the loop loads from workgroup memory.
IdList tests_of_workgroup_memory(const Module& module, Id loop) {
  using enum spv::StorageClass;
  FlatMap<uint32_t, IdList> users;
  IdList pending;
  const Module::Range inside = module.between(loop, module[loop].link());
  for (Id id : inside) {
    const Inst& inst = module[id];
    if (loads_from(module, inst, Workgroup) || loads_from(module, inst, TaskPayloadWorkgroupEXT)) {
      pending.push_back(id);
    }
  }
  if (pending.empty()) return {};
  for (Id id : inside) {
    const Inst& inst = module[id];
    inst.for_each_id([&](Id operand) { users[operand.index].push_back(id); });
    // A value may reach a test through a local variable.
    if (inst.op == Op::Store) users[id.index].push_back(root_of(module, inst.pointer()));
  }
  IdList tests;
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (is_opener(module.op(id)) || module.op(id) == Op::Latch) tests.push_back(id);
    for (Id user : std::exchange(users[id.index], {})) pending.push_back(user);
  }
  return tests;
}

}  // namespace

void DeadCodeRemover::mark(const Function& function) {
  const bool removes_code = context_.is_on(Transform::RemoveDeadCode);
  tracks_lanes_ = context_.is_on(Transform::RemoveDeadLanes);
  states_.resize(module_.id_limit());
  dead_count_ = 0;
  for (Id list : {function.parameters, function.variables}) {
    for (Id id : module_.list(list)) {
      module_[id].set(slot::kOuterRegion, {});
      module_[id].set(slot::kNextDependent, {});
      states_[id.index] = kPassed;
      ++dead_count_;
    }
  }
  walk_backward(function);
  if (!removes_code) keep_all_but_lanes(function);
  drain_worklist();
  keep_waiting_loops();
  drain_worklist();
}

std::optional<Census> DeadCodeRemover::run(Function& function) {
  changed_lanes_ = false;
  mark(function);
  // Clearing all states for each of many functions would take quadratic time.
  if (dead_count_ == 0 && !tracks_lanes_ && module_.functions.size() == 1) {
    states_.clear();
    return std::nullopt;
  }
  Census census = sweep(function);
  if (changed_lanes_ && context_.has_debug_info) forget_altered_vectors(function);
  partly_live_.clear();
  if (changed_lanes_) module_.resolve_list(function.body);
  return census;
}

void DeadCodeRemover::drain_worklist() {
  while (!worklist_.empty()) {
    const Id id = worklist_.back();
    worklist_.pop_back();
    dead_count_ -= !is_terminator(module_.op(id));
    propagate(module_[id], demand_of(id));
  }
}

/// A loop without effects that tests workgroup memory may be waiting for another invocation. Such
/// memory is coherent without a decoration, so its loads are not pinned as other coherent ones are.
void DeadCodeRemover::keep_waiting_loops() {
  for (size_t next = 0; next < loops_.size();) {
    const Id loop = loops_[next++];
    if (demand_of(loop) != 0) continue;
    for (Id test : tests_of_workgroup_memory(module_, loop)) demand(test, kAll);
    // The loops inside this one come next in the list, and need no look of their own.
    for (Id id : module_.between(loop, module_[loop].link())) next += module_.op(id) == Op::Loop;
  }
  loops_.clear();
}

/// Users come before what they use, so only loops and variables leave work for the worklist.
void DeadCodeRemover::walk_backward(const Function& function) {
  Id region;
  for (Id id = module_.prev(function.body); id != function.body; id = module_.prev(id)) {
    Inst& inst = module_[id];
    if (is_opener(inst.op)) {
      region = inst.get(slot::kOuterRegion);
    } else if (is_marker(inst.op)) {
      if (inst.op == Op::End) region = enter_region(inst, region);
      continue;
    } else if (inst.op == Op::Phi) {
      inst.set(slot::kJoinedRegion, joined_region(inst));
    }
    inst.set(slot::kOuterRegion, region);
    uint32_t& state = states_[id.index];
    if ((effect(inst.op) > Effect::Inert || inst.is_pinned) && is_root(id, inst, region)) {
      state = kAll;
    }
    const auto lanes = static_cast<Demand>(state);
    state |= kPassed;
    if (lanes != 0) {
      propagate(inst, lanes);
    } else {
      dead_count_ += !is_terminator(inst.op);
    }
  }
}

/// Leaves only values to be found dead. Where the user has disabled dead-code removal, even values
/// that nothing uses stay, so that only what computes dead lanes goes.
void DeadCodeRemover::keep_all_but_lanes(const Function& function) {
  const bool keeps_unused = context_.settings.disabled.contains(Transform::RemoveDeadCode);
  SparseSet used(module_);
  if (keeps_unused) {
    for (Id id : module_.list(function.body)) {
      module_[id].for_each_id([&](Id operand) { used.insert(operand); });
    }
  }
  for (Id id : module_.list(function.variables)) demand(id, kAll);
  for (Id id : module_.list(function.body)) {
    const Op op = module_.op(id);
    const bool is_kept_value = keeps_unused && op != Op::DebugInst && !used.contains(id);
    if (effect(op) > Effect::Inert || is_kept_value) demand(id, kAll);
  }
}

Id DeadCodeRemover::joined_region(const Inst& phi) const {
  if (module_.op(phi.next) == Op::Phi) return module_[phi.next].get(slot::kJoinedRegion);
  Id label = phi.prev;
  while (module_.op(label) == Op::Phi) label = module_.prev(label);
  return module_.op(label) == Op::Loop ? label : module_[label].link();
}

Id DeadCodeRemover::enter_region(const Inst& end, Id outer) {
  Inst& opener = module_[end.link()];
  opener.set(slot::kOuterRegion, outer);
  opener.set(slot::kNextDependent, {});
  if (opener.op == Op::Loop) loops_.push_back(end.link());
  const bool never_ends = opener.op == Op::Loop && module_.op(end.next) == Op::Unreachable;
  if (never_ends) demand(end.link(), kAll);
  return end.link();
}

bool DeadCodeRemover::is_root(Id id, const Inst& inst, Id region) {
  if (inst.op == Op::Exit) {
    const Id left = module_[inst.link()].link();
    return left != region && is_live_with(left, id);
  }
  if (inst.op == Op::Latch) return is_live_with(inst.link(), id);
  if ((inst.op == Op::Store || inst.op == Op::CopyMemory) && !inst.is_pinned) {
    const Id root = root_of(module_, inst.pointer());
    if (is_local_variable(module_[root])) return is_live_with(root, id);
  }
  return !is_opener(inst.op) && (inst.op != Op::Unreachable || !region);
}

/// Whether `owner` is live already. If not, `id` becomes live when it does.
bool DeadCodeRemover::is_live_with(Id owner, Id id) {
  if (demand_of(owner) != 0) return true;
  module_[id].set(slot::kNextDependent, module_[owner].get(slot::kNextDependent));
  module_[owner].set(slot::kNextDependent, id);
  return false;
}

WHITTLE_ALWAYS_INLINE inline void DeadCodeRemover::propagate(const Inst& inst, Demand lanes) {
  demand(inst.get(slot::kOuterRegion), kAll);
  if (tracks_lanes_ && propagate_lanes(inst, lanes)) return;
  inst.for_each_id([&](Id operand) { demand(operand, kAll); });

  if (inst.op == Op::Phi) {
    demand(inst.get(slot::kJoinedRegion), kAll);
  } else if (is_opener(inst.op) || inst.op == Op::Variable) {
    for (Id dependent = inst.get(slot::kNextDependent); dependent;
         dependent = module_[dependent].get(slot::kNextDependent)) {
      demand(dependent, kAll);
    }
  }
}

WHITTLE_ALWAYS_INLINE inline bool DeadCodeRemover::propagate_lanes(const Inst& inst, Demand lanes) {
  if (inst.op == Op::CompositeExtract && shape_of(module_, Extract(inst).composite()).is_vector()) {
    demand(Extract(inst).composite(), 1U << Extract(inst).first_index());
    return true;
  }
  if (effect(inst.op) != Effect::Pure && inst.op != Op::Phi) return false;
  const uint32_t size = shape(module_, inst.type).lanes;
  if (size <= 1) return false;
  lanes &= low_bits(size);
  if (lanes == low_bits(size) && is_lanewise(inst.op)) return false;
  switch (inst.op) {
    case Op::CompositeInsert: {
      const Insert insert(inst);
      if ((lanes >> insert.first_index() & 1) != 0) demand(insert.object(), kAll);
      demand(insert.composite(), lanes & ~(1U << insert.first_index()));
      return true;
    }
    case Op::CompositeConstruct:
      if (std::ranges::any_of(inst.args(),
                              [&](Id part) { return !shape_of(module_, part).is_numeric(); }))
        return false;
      for (Id part : inst.args()) {
        const uint32_t part_size = shape_of(module_, part).lanes;
        if (const Demand wanted = lanes & low_bits(part_size))
          demand(part, part_size == 1 ? kAll : wanted);
        lanes >>= part_size;
      }
      return true;
    case Op::VectorShuffle: {
      const Shuffle shuffle(inst);
      const uint32_t first = shape_of(module_, shuffle.first()).lanes;
      if (first == 0 || !shape_of(module_, shuffle.second()).is_numeric()) return false;
      for (uint32_t lane = 0; lane < size; ++lane) {
        const uint32_t component = shuffle.component(lane);
        if ((lanes >> lane & 1) == 0 || component == kUndefinedLane) continue;
        demand(component < first ? shuffle.first() : shuffle.second(),
               1U << (component < first ? component : component - first));
      }
      return true;
    }
    case Op::Phi: demand(inst.get(slot::kJoinedRegion), kAll); break;
    case Op::Select:
    case Op::VectorTimesScalar: break;
    default:
      // An undefined lane could wrap.
      if (!is_lanewise(inst.op) || has_trait(module_, inst, kNoWrap)) return false;
  }
  for (Id operand : inst.args())
    demand(operand, shape_of(module_, operand).lanes == size ? lanes : kAll);
  return true;
}

Census DeadCodeRemover::sweep(Function& function) {
  Census census;
  for (Id id = module_.prev(function.body); id != function.body; id = module_.prev(id)) {
    Inst& inst = module_[id];
    if (inst.op == Op::End && demand_of(inst.link()) == 0) {
      if (context_.has_debug_info) forget_described_values(module_, inst.link(), id, inst.next);
      module_.unlink(inst.link(), id);
      id = inst.link();
      continue;
    }
    if (demand_of(id) == 0 && effect(inst.op) < Effect::Terminator) {
      if (inst.op != Op::DebugInst) {
        module_.unlink(id);
      } else if (inst.any_id([&](Id operand) { return !is_live(operand); })) {
        forget_described_value(module_, id);
        module_.note_edit();
      }
    } else {
      if (context_.has_debug_info && tracks_lanes_) note_dead_lanes(id, inst);
      if (tracks_lanes_ && gathers_lanes(inst.op)) drop_dead_lanes(id, inst);
      inst.is_used_once = (states_[id.index] & kShared) == 0;
      census.count(module_, id, inst);
    }
    states_[id.index] = 0;
  }
  for (Id id : module_.list(function.variables)) {
    if (demand_of(id) == 0) module_.unlink(id);
  }
  for (Id id : module_.list(function.parameters)) {
    if (demand_of(id) == 0) census.features |= kUnusedParameters;
  }
  census.count_variables(module_, function);
  return census;
}

/// A live instruction may have operands that give it only dead lanes.
void DeadCodeRemover::drop_dead_lanes(Id id, Inst& inst) {
  const TimedScope timed = context_.time(Transform::RemoveDeadLanes);
  if (inst.op == Op::CompositeInsert && shape(module_, inst.type).is_vector() &&
      is_live(Insert(inst).composite()) && (demand_of(id) >> Insert(inst).first_index() & 1) == 0) {
    module_.replace(id, Insert(inst).composite());
    note_altered(id);
    return;
  }
  inst.for_each_id([&](Id& operand) {
    if (is_live(operand)) return;
    operand = make_undef(module_, module_.type_of(operand));
    note_altered(id);
  });
}

void DeadCodeRemover::note_dead_lanes(Id id, const Inst& inst) {
  if (!info(inst.op).has_type) return;
  const uint64_t all = low_bits(shape(module_, inst.type).lanes);
  if ((demand_of(id) & all) != all) partly_live_.insert(id.index, false);
}

void DeadCodeRemover::note_altered(Id id) {
  changed_lanes_ = true;
  module_.note_edit();
  if (context_.has_debug_info) partly_live_[id.index] = true;
}

/// A dead lane that has changed spreads to the dead lanes of what is computed from it, where only a
/// debugger would see it.
void DeadCodeRemover::forget_altered_vectors(const Function& function) {
  const auto is_altered = [&](Id id) {
    const bool* found = partly_live_.find(id.index);
    return found != nullptr && *found;
  };
  for (Id id : module_.list(function.body)) {
    const Inst& inst = module_[id];
    // The operands of a loop's phi may come later.
    if (inst.op != Op::Phi && !inst.any_id(is_altered)) continue;
    if (inst.op == Op::DebugInst) forget_described_value(module_, id);
    if (partly_live_.contains(id.index)) partly_live_[id.index] = true;
  }
}

}  // namespace whittle::spirv
