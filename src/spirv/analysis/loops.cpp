#include "spirv/analysis/loops.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {
namespace {

/// Two indices whose offsets from the counter are below this can become equal by wrapping only
/// after billions of trips.
constexpr int64_t kMaxOffset = 1 << 16;

/// The constant by which `index` exceeds the counter.
std::optional<int64_t> offset_from(const Module& module, Id counter, Id index) {
  if (index == counter) return 0;
  const std::optional<uint64_t> step = step_of(module, counter, module[index]);
  if (!step || shape_of(module, counter).width < 32) return std::nullopt;
  const int64_t offset = sign_extend(*step, shape_of(module, counter).width);
  return offset > -kMaxOffset && offset < kMaxOffset ? std::optional(offset) : std::nullopt;
}

}  // namespace

LoopMembers::LoopMembers(const Module& module, Id loop) : SparseSet(module) {
  for (Id id : module.between(module.prev(loop), module.next(module[loop].link()))) insert(id);
}

uint32_t register_pressure(const Module& module, Id loop) {
  constexpr uint32_t kForever = UINT32_MAX;
  // What is used before the loop defines it comes from outside or round the back edge, and so is
  // needed on every trip.
  struct Life {
    uint32_t first = 0;
    uint32_t last = kForever;
  };
  SideTable<Life> lives(module);
  uint32_t position = 0;
  for (Id id : module.between(loop, module[loop].link())) {
    const Inst& inst = module[id];
    if (inst.op == Op::DebugInst) continue;
    ++position;
    inst.for_each_id([&](Id operand) {
      const Inst& value = module[operand];
      if (value.is_global || value.op == Op::Variable) return;
      Life& life = lives[operand];
      life.last = std::max(life.last, position);
    });
    if (!info(inst.op).has_result) continue;
    const uint32_t last = lives.contains(id) ? kForever : position;
    lives[id] = {position, last};
  }
  // A header phi's entry value is dead once the loop runs.
  for (Id phi : phis(module, loop)) lives[LoopPhi(module[phi]).entry_value()] = {0, 0};

  std::vector<int> changes(position + 2);
  for (Id id : lives.keys()) {
    const Life life = lives.get(id);
    ++changes[life.first];
    --changes[std::min(life.last, position + 1)];
  }
  int live = 0;
  int most = 0;
  for (const int change : changes) most = std::max(most, live += change);
  return most;
}

bool is_plain(const Module& module, const CountedLoop& counted) {
  const Id end = module[counted.loop].link();
  if (has_phis(module, end) || has_phis(module, counted.continuing)) return false;
  for (Id id : module.between(module[counted.guard].link(), end)) {
    const Inst& inst = module[id];
    const bool stays = inst.op == Op::Exit &&
                       (inst.link() != counted.continuing || inst.next == counted.continuing);
    if (!has_no_effect(inst) && !stays && !is_marker(inst.op) && inst.op != Op::Latch &&
        (inst.op != Op::Store || inst.is_pinned)) {
      return false;
    }
  }
  return true;
}

bool may_conflict(const Context& context, const Inst& a, const Inst& b) {
  const Module& module = context.module;
  if (a.op != Op::Store && b.op != Op::Store) return false;
  if (memory_of(context, a.pointer()) != memory_of(context, b.pointer())) return false;
  const Id root = root_of(module, a.pointer());
  const Id other_root = root_of(module, b.pointer());
  const auto is_restricted = [&](Id id) {
    return module.op(id) == Op::Variable && has_decoration(module, id, spv::Decoration::Restrict);
  };
  if (root != other_root && is_restricted(root) && is_restricted(other_root)) return false;
  return may_alias(context, a.pointer(), b.pointer());
}

std::optional<int64_t> trip_distance(const Context& context, LoopAccess a, LoopAccess b) {
  const Module& module = context.module;
  const Id root = root_of(module, a.pointer);
  if (root != root_of(module, b.pointer) || module.op(root) != Op::Variable) return std::nullopt;
  const IdList path = path_of(module, a.pointer);
  const IdList other_path = path_of(module, b.pointer);
  const size_t shared = std::min(path.size(), other_path.size());
  // Two elements of an array of descriptors may be bound to ranges that overlap.
  const bool picks_binding = module[root].is_global &&
                             memory_of(context, root) == Memory::External &&
                             module.op(value_type(module, root)) != Op::TypeStruct;
  if (picks_binding && (shared == 0 || path[0] != other_path[0] || !module[path[0]].is_global)) {
    return std::nullopt;
  }
  const int64_t step = sign_extend(a.counted.step, shape_of(module, a.counted.counter).width);
  for (size_t i = 0; i < shared; ++i) {
    const std::optional<int64_t> offset = offset_from(module, a.counted.counter, path[i]);
    const std::optional<int64_t> other = offset_from(module, b.counted.counter, other_path[i]);
    if (!offset || !other) continue;
    if (*offset == *other) return 0;
    if (step == 1 || step == -1) return (*other - *offset) * step;
  }
  return std::nullopt;
}

}  // namespace whittle::spirv
