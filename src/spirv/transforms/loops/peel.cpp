#include "spirv/transforms/loops/peel.h"

#include "spirv/analysis/loops.h"
#include "spirv/analysis/trip_count.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"
#include "spirv/transforms/loops/loop_edits.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxSimulatedTrips = 4096;
constexpr uint32_t kMaxPeelingRounds = 2;

struct PeelPlan {
  CountedLoop counted;
  Id branch;
  bool first_outcome;
  Id turning_point;  ///< The counter's first value with the other outcome.
};

bool is_signed_order(Op op) {
  return op == Op::SLessThan || op == Op::SLessThanEqual || op == Op::SGreaterThan ||
         op == Op::SGreaterThanEqual;
}

/// How many trips show all outcomes that a comparison of the counter with `constant` has.
uint32_t trips_to_watch(const Context& context, const CountedLoop& counted, Op test, Id constant) {
  const Module& module = context.module;
  if (const auto trips = find_trip_count(context, counted.loop, kMaxSimulatedTrips)) {
    return trips->repeats;
  }
  // A counter that goes up by one while it is below some bound never wraps.
  const Op bound = module.op(counted.comparison);
  const bool cannot_wrap =
      bound == Op::SLessThan || (bound == Op::ULessThan && !is_signed_order(test));
  const uint64_t start = constant_lane(module, counted.start);
  const uint64_t value = constant_lane(module, constant);
  if (!cannot_wrap || counted.exits_when || counted.step != 1 || value < start ||
      value >=
          std::min<uint64_t>(kMaxSimulatedTrips, low_bits(shape_of(module, constant).width - 1))) {
    return 0;
  }
  return value - start + 2;
}

std::optional<PeelPlan> plan_for(const Context& context, const CountedLoop& counted, Id branch) {
  Module& module = context.module;
  const Id condition = module[branch].condition();
  const Inst& test = module[condition];
  if (info(test.op).signature != Signature::IntCompare) return std::nullopt;
  Id counter = Binary(test).left();
  Id constant = Binary(test).right();
  if (counter != counted.counter) std::swap(counter, constant);
  if (counter != counted.counter || !module[constant].is_constant) return std::nullopt;

  CounterSimulation trip(context, counted.loop);
  std::optional<PeelPlan> plan;
  std::optional<uint64_t> previous;
  for (uint32_t left = trips_to_watch(context, counted, test.op, constant); left > 0; --left) {
    const std::optional<uint64_t> outcome = trip.value_of(condition);
    const std::optional<uint64_t> value = trip.value_of(counter);
    if (!outcome || !value || !trip.advance()) return std::nullopt;
    if (previous && previous != outcome) {
      if (plan) return std::nullopt;
      plan = {counted, branch, *previous != 0, make_splat(module, module.type_of(counter), *value)};
    }
    previous = outcome;
  }
  return plan;
}

std::optional<PeelPlan> plan_for(const Context& context, Id loop) {
  const Module& module = context.module;
  const std::optional<CountedLoop> counted = as_counted(module, loop);
  if (!counted || !module[counted->start].is_constant) return std::nullopt;
  for (Id id : module.between(module[counted->guard].link(), module[loop].link())) {
    if (module.op(id) != Op::If) continue;
    if (const std::optional<PeelPlan> plan = plan_for(context, *counted, id)) return plan;
  }
  return std::nullopt;
}

void peel(Module& module, const PeelPlan& plan) {
  const Id loop = plan.counted.loop;
  forget_trip_hints(module, loop);
  // The first loop is a copy, so the original has its break and its outcome until that is made.
  const Id after_guard = module.next(module[plan.counted.guard].link());
  const Id is_done = module.emit_before(after_guard, Op::IEqual, bool_type(module),
                                        {plan.counted.counter, plan.turning_point});
  emit_guard(module, after_guard, is_done, module[loop].link());
  decide_branch(module, plan.branch, plan.first_outcome);
  copy_loop(module, loop);
  module.unlink(is_done, module.prev(after_guard));
  decide_branch(module, plan.branch, !plan.first_outcome);
}

}  // namespace

bool peel_loops(Context& context, uint32_t max_growth) {
  Module& module = context.module;
  return edit_loops(context, kMaxPeelingRounds, [&](Id loop) -> LoopEdit {
    const uint32_t size = LoopMembers(module, loop).size();
    const std::optional<PeelPlan> plan =
        size <= max_growth ? plan_for(context, loop) : std::nullopt;
    if (!plan || !context.may_grow_by(size)) return {};
    return [&module, plan](Function&) { peel(module, *plan); };
  });
}

}  // namespace whittle::spirv
