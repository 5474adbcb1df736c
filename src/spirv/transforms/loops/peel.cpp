#include "spirv/transforms/loops/peel.h"

#include "spirv/analysis/loops.h"
#include "spirv/analysis/pointers.h"
#include "spirv/ir/regions.h"
#include "spirv/pipeline.h"
#include "spirv/simplify/evaluate.h"
#include "spirv/transforms/loops/trip_count.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxSimulatedTrips = 4096;
constexpr uint32_t kMaxPeelingRounds = 2;

struct Plan {
  CountedLoop counted;
  Id branch;
  bool first_outcome;
  Id turning_point;  ///< The counter's first value with the other outcome.
};

bool is_unsigned_order(Op op) {
  return op == Op::ULessThan || op == Op::ULessThanEqual || op == Op::UGreaterThan ||
         op == Op::UGreaterThanEqual;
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
      bound == Op::SLessThan ||
      (bound == Op::ULessThan &&
       (is_unsigned_order(test) || test == Op::IEqual || test == Op::INotEqual));
  const uint64_t start = constant_lane(module, module[counted.counter][0]);
  const uint64_t value = constant_lane(module, constant);
  if (!cannot_wrap || counted.exits_when || counted.step != 1 || value < start ||
      value >=
          std::min<uint64_t>(kMaxSimulatedTrips, low_bits(shape_of(module, constant).width - 1))) {
    return 0;
  }
  return value - start + 2;
}

std::optional<Plan> plan_for(const Context& context, const CountedLoop& counted, Id branch) {
  Module& module = context.module;
  const Inst& test = module[module[branch].condition()];
  if (info(test.op).signature != Signature::IntCompare) return std::nullopt;
  const uint32_t side = test[0] == counted.counter ? 0 : 1;
  if (test[side] != counted.counter || !module[test[1 - side]].is_constant) return std::nullopt;

  const Shape type = shape_of(module, counted.counter);
  LaneOperands operands{};
  operands[side] = constant_lane(module, module[counted.counter][0]);
  operands[1 - side] = constant_lane(module, test[1 - side]);
  std::optional<Plan> plan;
  std::optional<uint64_t> previous;
  for (uint32_t left = trips_to_watch(context, counted, test.op, test[1 - side]); left > 0;
       --left) {
    const auto outcome =
        evaluate_lane(test.op, type, shape(module, test.type), operands, context.floats);
    if (!outcome) return std::nullopt;
    if (previous && previous != outcome) {
      if (plan) return std::nullopt;
      plan = {counted, branch, *previous != 0,
              make_splat(module, module.type_of(counted.counter), operands[side])};
    }
    previous = outcome;
    operands[side] = (operands[side] + counted.step) & low_bits(type.width);
  }
  return plan;
}

std::optional<Plan> plan_for(const Context& context, Id loop) {
  const Module& module = context.module;
  const std::optional<CountedLoop> counted = as_counted(module, loop);
  if (!counted || !module[module[counted->counter][0]].is_constant) return std::nullopt;
  for (Id id : module.between(module[counted->guard].link(), module[loop].link())) {
    if (module.op(id) != Op::If) continue;
    if (const std::optional<Plan> plan = plan_for(context, *counted, id)) return plan;
  }
  return std::nullopt;
}

void peel(Module& module, const Plan& plan) {
  const Id loop = plan.counted.loop;
  forget_trip_hints(module[loop]);
  // The original is dressed as the first loop while it is copied.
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

void peel_loops(Context& context, uint32_t max_growth) {
  Module& module = context.module;
  pin_volatile_accesses(context);
  for (uint32_t round = 0; round < kMaxPeelingRounds; ++round) {
    bool changed = false;
    for (Function& function : module.functions) {
      std::vector<Plan> plans;
      const std::vector<Id> loops = choose_loops(module, function, [&](Id loop) {
        const size_t size = LoopMembers(module, loop).size();
        const std::optional<Plan> plan =
            size <= max_growth ? plan_for(context, loop) : std::nullopt;
        if (!plan || !context.may_grow_by(size)) return false;
        plans.push_back(*plan);
        return true;
      });
      demote_loop_values(module, function, loops);
      for (const Plan& plan : plans) peel(module, plan);
      changed |= !plans.empty();
    }
    if (!changed) return;
    run_transforms(module, context.settings, {});
  }
}

}  // namespace whittle::spirv
