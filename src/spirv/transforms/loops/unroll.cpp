#include "spirv/transforms/loops/unroll.h"

#include "spirv/analysis/loops.h"
#include "spirv/analysis/trip_count.h"
#include "spirv/ir/escaping_values.h"
#include "spirv/ir/exits.h"
#include "spirv/ir/types.h"
#include "spirv/transforms/loops/loop_edits.h"
#include "spirv/transforms/scopes.h"

namespace whittle::spirv {
namespace {

// docs/optimizer.md states these bounds.
constexpr uint32_t kMaxRepeats = 1024;
constexpr uint64_t kMaxUnrolledSize = 20'000;
/// Unrolling looks at all that a loop holds, so one round takes only the innermost few levels.
constexpr uint32_t kMaxNestedLevels = 8;
/// A Loop becomes two Scopes, and the inner one may be structured.
constexpr uint32_t kMaxLevelsAddedByUnrolling = 1 + kMaxLevelsAddedByStructuring;
// For partial unrolling.
constexpr uint32_t kMaxCountedTrips = 1U << 16;
constexpr uint32_t kMaxUnrollingRounds = 8;

bool is_marked(const Context& context, Id loop) {
  return LoopRegion(context.module, loop).has_hint(spv::LoopControlMask::Unroll) &&
         !context.favours_size();
}

bool is_tested_first(const Module& module, Id loop, Id test) {
  const Id first = module.next(last_phi(module, loop));
  return module.op(test) == Op::If && (first == test || module.next(first) == test);
}

/// The trips of a loop that should be unrolled, size permitting.
std::optional<TripCount> unrollable_trips(const Context& context, Id loop) {
  const Module& module = context.module;
  if (LoopRegion(module, loop).has_hint(spv::LoopControlMask::DontUnroll)) return std::nullopt;
  if (is_marked(context, loop)) return find_trip_count(context, loop, kMaxRepeats);
  // Removing a loop that runs once is pruning, which --loop-unroll alone does not ask for.
  if (!context.is_on(Transform::PruneBranches)) return std::nullopt;
  const std::optional<TripCount> trips = find_trip_count(context, loop, 1);
  // The copy in which a test in the body ends the loop is little more than that test.
  const bool runs_once =
      trips && (trips->repeats == 0 || is_tested_first(module, loop, trips->test));
  return runs_once ? trips : std::nullopt;
}

struct UnrollPlan {
  Id loop;
  TripCount trips;
};

/// The trips of a loop of this size that is to be unrolled. Takes its copies from the allowance.
std::optional<TripCount> affordable_trips(Context& context, Id loop, uint64_t size) {
  const std::optional<TripCount> trips = unrollable_trips(context, loop);
  if (!trips) return std::nullopt;
  const uint64_t growth = size * trips->repeats;
  const bool is_too_large =
      is_marked(context, loop) && growth > kMaxUnrolledSize && context.goal != Goal::Legalize;
  return !is_too_large && context.may_grow_by(growth) ? trips : std::nullopt;
}

/// Inner loops come first, so that an outer one is weighed with them unrolled.
std::vector<UnrollPlan> plan_unrolling(Context& context, const Function& function) {
  const Module& module = context.module;
  struct Open {
    uint64_t size = 0;
    uint32_t levels = 0;
    uint32_t deepest = 0;  ///< The most regions around any of its code, once that is unrolled.
  };
  std::vector<UnrollPlan> plans;
  std::vector<Open> open(1);
  uint32_t depth = 0;
  for (Id id : module.list(function.body)) {
    const Inst& inst = module[id];
    if (inst.op == Op::Loop) open.emplace_back();
    ++open.back().size;
    if (is_opener(inst.op)) open.back().deepest = std::max(open.back().deepest, ++depth);
    if (inst.op == Op::End) --depth;
    if (inst.op != Op::End || module.op(inst.link()) != Op::Loop) continue;
    Open loop = open.back();
    open.pop_back();
    const bool has_room = loop.deepest + kMaxLevelsAddedByUnrolling <= kMaxValidNesting;
    const bool may_unroll = has_room && loop.levels < kMaxNestedLevels;
    if (const auto trips =
            may_unroll ? affordable_trips(context, inst.link(), loop.size) : std::nullopt) {
      plans.push_back({inst.link(), *trips});
      loop.deepest += kMaxLevelsAddedByUnrolling;
      loop.size *= trips->repeats + 1;
      ++loop.levels;
    }
    open.back().size += loop.size;
    open.back().levels = std::max(open.back().levels, loop.levels);
    open.back().deepest = std::max(open.back().deepest, loop.deepest);
  }
  return plans;
}

/// Moves the condition of the loop's Latch, if it has one, into a break just before it. Returns
/// that If, which leaves on true, or none.
Id guard_latch(Module& module, Id loop) {
  const LoopRegion region(module, loop);
  if (!region.has_latch() || !region.latch().is_conditional()) return {};
  const Id latch = region.latch_id();
  Id leaves = region.latch().condition();
  if (region.latch().repeats_when()) {
    leaves = module.emit_before(latch, Op::LogicalNot, bool_type(module), {leaves});
  }
  emit_guard(module, latch, leaves, region.end());
  module[latch].count = 0;
  return module[module.prev(latch)].link();
}

/// Makes the loop's body a Scope, with the Continuing as its End, so that a continue leaves that
/// Scope. Returns the Scope.
Id enclose_body(Module& module, Id loop, Id continuing) {
  const Id scope = module.insert_after(loop, module.create(Op::Scope, continuing));
  module[continuing].op = Op::End;
  module[continuing].link() = scope;
  return scope;
}

/// Removes a Scope that only its last instruction leaves. Returns whether it did.
bool dissolve_plain_scope(Module& module, Id scope) {
  const Id end = module[scope].link();
  const Id last = module.prev(end);
  for (Id id : module.between(scope, last)) {
    if (is_exit_to(module[id], end)) return false;
  }
  if (!is_exit_to(module[last], end)) return false;
  module.unlink(scope);
  module.unlink(last, end);
  return true;
}

void unroll_fully(const Context& context, Function& function, const UnrollPlan& plan) {
  Module& module = context.module;
  const Id loop = plan.loop;
  context.remark(Transform::Unroll, true, loop, [&] {
    return "unrolled a loop that repeats " + std::to_string(plan.trips.repeats) + " times";
  });
  const Id last = module.prev(module[loop].link());
  const Id continuing = LoopRegion(module, loop).continuing();
  demote_loop_phis(module, function, loop);
  Id test = plan.trips.test;
  bool exits_when = plan.trips.exits_when;
  if (const Id guard = guard_latch(module, loop); test == last) {
    test = guard;
    exits_when = true;
  }
  if (Inst& latch = module[last]; latch.op == Op::Latch) {
    latch = {.op = Op::Unreachable, .prev = latch.prev, .next = latch.next};
  }

  // The loop becomes a Scope to break from, around a Scope to continue from.
  module[loop].op = Op::Scope;
  module[loop].count = 0;
  module[loop].is_temporary = true;
  const Id trip = enclose_body(module, loop, continuing);
  if (test && plan.trips.passes_until_then) decide_branch(module, test, !exits_when);

  flag_crossing_exits(module, function, trip, loop);
  if (context.is_on(Transform::StructureScopes)) structure_scope(module, function, trip);
  // Where nothing continues early, this spares the breaks a flag.
  dissolve_plain_scope(module, trip);
  flag_crossing_exits(module, function, loop, loop);

  // Copies go before the original, which serves as the last trip.
  const Id original = module.next(loop);
  for (uint32_t i = 0; i < plan.trips.repeats; ++i) copy_before(module, original, last);
  if (test) decide_branch(module, test, exits_when);
}

/// Moves the continuing part to the end of the body, where a continue reaches it by leaving a
/// Scope. Returns the exit that ends the body.
Id empty_continuing_part(Module& module, Function& function, Id loop) {
  const LoopRegion region(module, loop);
  const Id old_continuing = region.continuing();
  guard_latch(module, loop);
  const Id continuing =
      module.insert_before(region.latch_id(), module.create(Op::Continuing, loop));
  const Id exit = module.emit_before(continuing, Op::Exit, continuing);
  const Id trip = enclose_body(module, loop, old_continuing);
  if (!dissolve_plain_scope(module, trip)) flag_crossing_exits(module, function, trip, loop);
  return exit;
}

void repeat_body(Module& module, Function& function, Id loop, const std::optional<TripCount>& trips,
                 uint32_t factor) {
  const Id exit = empty_continuing_part(module, function, loop);
  const Id test = trips && module.op(trips->test) == Op::If ? trips->test : Id{};
  const Id condition = test ? module[test].condition() : Id{};
  const Id original = module.next(loop);
  for (uint32_t copy = 0; copy < factor; ++copy) {
    if (test && copy == trips->repeats % factor) {
      module[test].condition() = condition;
    } else if (test) {
      decide_branch(module, test, !trips->exits_when);
    }
    // The original serves as the last copy.
    if (copy + 1 < factor) copy_before(module, original, exit);
  }
  module.set_operands(module[loop], {literal(spv::LoopControlMask::DontUnroll)});
}

}  // namespace

void report_remaining_loops(const Context& context, const Function& function) {
  const Module& module = context.module;
  for (Id id : module.list(function.body)) {
    if (module.op(id) != Op::Loop || !LoopRegion(module, id).has_hint(spv::LoopControlMask::Unroll))
      continue;
    context.remark(Transform::Unroll, false, id, [&] {
      return std::string("did not unroll a loop that is marked Unroll: ") +
             (find_trip_count(context, id, kMaxRepeats)
                  ? "its copies would be too large or nest too deep"
                  : "its trip count is unknown or above " + std::to_string(kMaxRepeats));
    });
  }
}

bool unroll_loops(Context& context, Function& function, const Census& census) {
  const auto may_unroll = [&](Id loop) { return unrollable_trips(context, loop).has_value(); };
  if (std::ranges::none_of(census.loops, may_unroll)) return false;
  const std::vector<UnrollPlan> plans = plan_unrolling(context, function);
  if (plans.empty() || !can_demote_escaping_values(context.module, function)) return false;
  IdList loops;
  for (const UnrollPlan& plan : plans) loops.push_back(plan.loop);
  demote_escaping_values(context.module, function, Operands(loops), function.body, function.body);
  for (const UnrollPlan& plan : plans) unroll_fully(context, function, plan);
  return true;
}

bool unroll_partially(Context& context, uint32_t factor) {
  Module& module = context.module;
  if (factor <= 1) return false;
  return edit_loops(context, kMaxUnrollingRounds, [&](Id loop) -> LoopEdit {
    const LoopRegion region(module, loop);
    if (!region.has_hint(spv::LoopControlMask::Unroll) || !region.has_latch() ||
        !context.may_grow_by(uint64_t{LoopMembers(module, loop).size()} * (factor - 1))) {
      return {};
    }
    const std::optional<TripCount> trips = find_trip_count(context, loop, kMaxCountedTrips);
    return [=, &module](Function& function) { repeat_body(module, function, loop, trips, factor); };
  });
}

}  // namespace whittle::spirv
