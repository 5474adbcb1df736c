#include "spirv/analysis/loops.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include "spirv/analysis/pointers.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/escaping_values.h"
#include "spirv/ir/views.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxLevels = 8;
/// Two indices this near meet again by wrapping only after billions of trips.
constexpr int64_t kMaxOffset = 1 << 16;

std::optional<uint64_t> step_of(const Module& module, Id counter, const Inst& next) {
  if (next.op != Op::IAdd && next.op != Op::ISub) return std::nullopt;
  const bool is_swapped = next.op == Op::IAdd && next[1] == counter;
  const std::optional<uint64_t> amount = integer_value(module, next[is_swapped ? 0 : 1]);
  if (next[is_swapped ? 1 : 0] != counter || amount.value_or(0) == 0) return std::nullopt;
  return (next.op == Op::IAdd ? *amount : 0 - *amount) & low_bits(shape(module, next.type).width);
}

bool has_no_effect(const Inst& inst) {
  return effect(inst.op) <= Effect::Guarded || effect(inst.op) == Effect::Inert ||
         (inst.op == Op::Load && !inst.is_pinned);
}

/// The constant by which `index` exceeds the counter.
std::optional<int64_t> offset_from(const Module& module, Id counter, Id index) {
  if (index == counter) return 0;
  const std::optional<uint64_t> step = step_of(module, counter, module[index]);
  if (!step || shape_of(module, counter).width < 32) return std::nullopt;
  const int64_t offset = sign_extend(*step, shape_of(module, counter).width);
  return offset > -kMaxOffset && offset < kMaxOffset ? std::optional(offset) : std::nullopt;
}

}  // namespace

LoopMembers::LoopMembers(const Module& module, Id loop) {
  for (Id id : module.between(module.prev(loop), module.next(module[loop].link()))) {
    members_.insert(id.index);
  }
}

std::optional<CountedLoop> as_counted(const Module& module, Id loop) {
  const Id end = module[loop].link();
  const Inst& latch = module[module.prev(end)];
  if (latch.op != Op::Latch || latch.count > 0) return std::nullopt;
  Id opener = module.next(loop);
  while (has_no_effect(module[opener])) opener = module.next(opener);
  const std::optional<Guard> guard =
      module.op(opener) == Op::If ? as_guard(module, opener) : std::nullopt;
  if (!guard || guard->label != end) return std::nullopt;
  // No other exit may leave the loop, be it for its End or, in a kernel, for a label outside.
  SparseSet inner_regions(module);
  for (Id id : module.between(module[opener].link(), end)) {
    if (is_opener(module.op(id))) inner_regions.insert(id);
    if (module.op(id) != Op::Exit) continue;
    const Id label = module[id].link();
    const Id region = module[label].link();
    if (region == loop ? label == end : !inner_regions.contains(region)) return std::nullopt;
  }

  const Id comparison = module[opener].condition();
  if (info(module.op(comparison)).signature != Signature::IntCompare) return std::nullopt;
  for (Id phi : phis(module, loop)) {
    if (phi != module[comparison][0]) continue;
    const Id next = module[phi][1];
    const std::optional<uint64_t> step = step_of(module, phi, module[next]);
    if (!step) return std::nullopt;
    return CountedLoop{
        loop, phi, next, *step, comparison, opener, guard->exits_when, next_arm(module, loop)};
  }
  return std::nullopt;
}

std::vector<Id> choose_loops(const Module& module, const Function& function,
                             const std::function<bool(Id loop)>& is_wanted) {
  std::vector<Id> chosen;
  if (!can_demote_escaping_values(module, function)) return chosen;
  // For each open loop, the levels in it. One that is chosen counts as too many.
  std::vector<uint32_t> levels{0};
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Loop) levels.push_back(0);
    if (inst.op != Op::End || module.op(inst.link()) != Op::Loop) continue;
    uint32_t own = levels.back() + 1;
    levels.pop_back();
    if (own <= kMaxLevels && is_wanted(inst.link())) {
      chosen.push_back(inst.link());
      own = kMaxLevels;
    }
    levels.back() = std::max(levels.back(), own);
  }
  return chosen;
}

void demote_loop_values(Module& module, Function& function, std::span<const Id> loops) {
  if (loops.empty()) return;
  for (Id loop : loops) {
    for (Id label : {loop, next_arm(module, loop), module[loop].link()}) {
      demote_phis(module, function, label);
    }
  }
  demote_escaping_values(module, function, loops, function.body, function.body);
}

Id copy_loop(Module& module, Id loop) {
  const Id before = module.prev(loop);
  const Id mark = module.insert_before(loop, module.create(Op::Nop, {}));
  Cloner cloner(module);
  cloner.copy(mark, module.next(module[loop].link()), mark);
  cloner.finish();
  module.unlink(mark);
  return module.next(before);
}

void forget_trip_hints(Inst& loop) {
  using enum spv::LoopControlMask;
  loop.operand(0).index &= static_cast<uint32_t>(Unroll | DontUnroll);
  loop.count = 1;
}

uint32_t register_pressure(const Module& module, Id loop) {
  struct Life {
    uint32_t first;
    uint32_t last;
  };
  constexpr uint32_t kForever = UINT32_MAX;
  boost::unordered_flat_map<uint32_t, Life> lives;
  uint32_t position = 0;
  for (Id id : module.between(loop, module[loop].link())) {
    const Inst& inst = module[id];
    if (inst.op == Op::DebugInst) continue;
    ++position;
    inst.for_each_id([&](Id operand) {
      const Inst& value = module[operand];
      if (value.is_global || value.op == Op::Variable) return;
      // What comes from outside, or round the back edge, is needed on every trip.
      Life& life = lives.try_emplace(operand.index, Life{0, kForever}).first->second;
      life.last = std::max(life.last, position);
    });
    if (!info(inst.op).has_result) continue;
    lives.try_emplace(id.index, Life{position, position}).first->second.first = position;
  }
  // A header phi's first operand is dead once the loop runs.
  for (Id phi : phis(module, loop)) lives.erase(module[phi][0].index);

  std::vector<int> changes(position + 2);
  for (const auto& [id, life] : lives) {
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
    return module.op(id) == Op::Variable && find_decoration(module, id, spv::Decoration::Restrict);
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
                             module.op(pointee(module, module.type_of(root))) != Op::TypeStruct;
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
