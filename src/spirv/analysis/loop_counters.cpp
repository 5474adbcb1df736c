#include "spirv/analysis/loop_counters.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/evaluate.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxExpressionDepth = 6;

/// Whether it is one of the loop's own phis, and has a back value.
bool is_carried_by(const Module& module, Id loop, Id id) {
  if (module.op(id) != Op::Phi || !LoopRegion(module, loop).has_latch()) return false;
  while (module.op(id) == Op::Phi) id = module.prev(id);
  return id == loop;
}

}  // namespace

std::optional<uint64_t> step_of(const Module& module, Id counter, const Inst& sum) {
  if (sum.op != Op::IAdd && sum.op != Op::ISub) return std::nullopt;
  Id variable = Binary(sum).left();
  Id constant = Binary(sum).right();
  if (sum.op == Op::IAdd && constant == counter) std::swap(variable, constant);
  const uint64_t amount = integer_value(module, constant).value_or(0);
  if (variable != counter || amount == 0) return std::nullopt;
  return (sum.op == Op::IAdd ? amount : 0 - amount) & low_bits(shape(module, sum.type).width);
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

std::optional<uint64_t> CounterSimulation::value_of(Id id, uint32_t depth) {
  const Inst& inst = module_[id];
  const Shape type = shape(module_, inst.type);
  if (type.lanes != 1 || depth > kMaxExpressionDepth) return std::nullopt;
  if (inst.is_constant) return constant_lane(module_, id);
  if (!counter_ && is_carried_by(module_, loop_, id) &&
      module_[LoopPhi(inst).entry_value()].is_constant) {
    counter_ = id;
    current_ = constant_lane(module_, LoopPhi(inst).entry_value());
  }
  if (id == counter_) return current_;
  if (inst.op != Op::Bitcast && !is_lanewise(inst.op)) return std::nullopt;
  const Id first = inst.args().front();
  const Shape from = shape_of(module_, first);
  if (inst.op == Op::Bitcast)
    return from.width == type.width ? value_of(first, depth + 1) : std::nullopt;
  if (has_trait(module_, inst, kOpaqueMeaning)) return std::nullopt;
  LaneOperands operands{};
  for (uint32_t i = 0; i < inst.count; ++i) {
    const std::optional<uint64_t> operand = value_of(inst[i], depth + 1);
    if (!operand) return std::nullopt;
    operands[i] = *operand;
  }
  return evaluate_lane(inst.op, from, type, operands, context_.floats);
}

bool CounterSimulation::advance() {
  if (!counter_) return false;
  const std::optional<uint64_t> next = value_of(LoopPhi(module_[counter_]).back_value());
  if (next) current_ = *next;
  return next.has_value();
}

std::optional<uint32_t> CounterSimulation::repeats_until(Id condition, bool outcome,
                                                         uint32_t limit) {
  counter_ = {};
  for (uint32_t repeats = 0;; ++repeats) {
    const std::optional<uint64_t> result = value_of(condition);
    if (!result) return std::nullopt;
    if ((*result != 0) == outcome) return repeats;
    if (repeats == limit || !advance()) return std::nullopt;
  }
}

}  // namespace whittle::spirv
