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

/// Whether running the instruction once more or once less would change nothing.
bool has_no_effect(const Inst& inst) {
  return effect(inst.op) <= Effect::Guarded || effect(inst.op) == Effect::Inert ||
         (inst.op == Op::Load && !inst.is_pinned);
}

/// The constant other than zero that `sum` adds to the counter, modulo its width.
std::optional<uint64_t> step_of(const Module& module, Id counter, const Inst& sum) {
  if (sum.op != Op::IAdd && sum.op != Op::ISub) return std::nullopt;
  Id variable = Binary(sum).left();
  Id constant = Binary(sum).right();
  if (sum.op == Op::IAdd && constant == counter) std::swap(variable, constant);
  const uint64_t amount = integer_value(module, constant).value_or(0);
  if (variable != counter || amount == 0) return std::nullopt;
  return (sum.op == Op::IAdd ? amount : 0 - amount) & low_bits(shape(module, sum.type).width);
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

bool is_carried_by(const Module& module, Id loop, Id id) {
  if (module.op(id) != Op::Phi || !LoopRegion(module, loop).has_latch()) return false;
  while (module.op(id) == Op::Phi) id = module.prev(id);
  return id == loop;
}

std::optional<CountedLoop> as_counted(const Module& module, Id loop) {
  const LoopRegion region(module, loop);
  if (!region.has_latch() || region.latch().is_conditional()) return std::nullopt;
  Id opener = module.next(loop);
  while (has_no_effect(module[opener])) opener = module.next(opener);
  const std::optional<Guard> guard =
      module.op(opener) == Op::If ? as_guard(module, opener) : std::nullopt;
  if (!guard || guard->label != region.end()) return std::nullopt;
  // No other exit may leave the loop, be it for its End or, in a kernel, for a label outside.
  SparseSet inner_regions(module);
  for (Id id : module.between(module[opener].link(), region.end())) {
    if (is_opener(module.op(id))) inner_regions.insert(id);
    if (module.op(id) != Op::Exit) continue;
    const Id label = Exit(module[id]).label();
    const Id owner = module[label].link();
    if (owner == loop ? label == region.end() : !inner_regions.contains(owner)) return std::nullopt;
  }

  const Id comparison = module[opener].condition();
  if (info(module.op(comparison)).signature != Signature::IntCompare) return std::nullopt;
  const Id counter = Binary(module[comparison]).left();
  if (!is_carried_by(module, loop, counter)) return std::nullopt;
  const LoopPhi phi(module[counter]);
  const std::optional<uint64_t> step = step_of(module, counter, module[phi.back_value()]);
  if (!step) return std::nullopt;
  return CountedLoop{.loop = loop,
                     .counter = counter,
                     .start = phi.entry_value(),
                     .next = phi.back_value(),
                     .step = *step,
                     .comparison = comparison,
                     .bound = Binary(module[comparison]).right(),
                     .guard = opener,
                     .exits_when = guard->exits_when,
                     .continuing = region.continuing()};
}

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
    const bool stays = inst.op == Op::Exit && (Exit(inst).label() != counted.continuing ||
                                               inst.next == counted.continuing);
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
