#include "spirv/transforms/loops/unroll.h"

#include "spirv/analysis/trip_count.h"
#include "spirv/ir/escaping_values.h"
#include "spirv/ir/exits.h"
#include "spirv/ir/views.h"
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

bool is_marked(const Context& context, Id loop) {
  return has_bit(LoopRegion(context.module, loop).control(), spv::LoopControlMask::Unroll) &&
         context.goal != Goal::Size;
}

bool is_tested_first(const Module& module, Id loop, Id test) {
  const Id first = module.next(last_phi(module, loop));
  return module.op(test) == Op::If && (first == test || module.next(first) == test);
}

/// The trips of a loop that should be unrolled, size permitting.
std::optional<TripCount> unrollable_trips(const Context& context, Id loop) {
  const Module& module = context.module;
  if (has_bit(LoopRegion(module, loop).control(), spv::LoopControlMask::DontUnroll))
    return std::nullopt;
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

class Unroller {
 public:
  Unroller(Context& context, Function& function)
      : context_(context), module_(context.module), function_(function) {}

  bool run() {
    plan_loops();
    if (plans_.empty() || !can_demote_escaping_values(module_, function_)) return false;
    IdList loops;
    for (const UnrollPlan& plan : plans_) loops.push_back(plan.loop);
    demote_escaping_values(module_, function_, Operands(loops), function_.body, function_.body);
    for (const UnrollPlan& plan : plans_) unroll(plan);
    return true;
  }

 private:
  /// Inner loops first, so that an outer one is weighed with them unrolled.
  void plan_loops() {
    struct Open {
      uint64_t size = 0;
      uint32_t levels = 0;
      uint32_t deepest = 0;  ///< The most regions around any of its code, once that is unrolled.
    };
    std::vector<Open> open(1);
    uint32_t depth = 0;
    for (Id id : module_.list(function_.body)) {
      const Inst& inst = module_[id];
      if (inst.op == Op::Loop) open.emplace_back();
      ++open.back().size;
      if (is_opener(inst.op)) open.back().deepest = std::max(open.back().deepest, ++depth);
      if (inst.op == Op::End) --depth;
      if (inst.op != Op::End || module_.op(inst.link()) != Op::Loop) continue;
      Open loop = open.back();
      open.pop_back();
      const bool has_room = loop.deepest + kMaxLevelsAddedByUnrolling <= kMaxValidNesting;
      if (has_room && loop.levels < kMaxNestedLevels && choose(inst.link(), loop.size)) {
        loop.deepest += kMaxLevelsAddedByUnrolling;
        loop.size *= plans_.back().trips.repeats + 1;
        ++loop.levels;
      }
      open.back().size += loop.size;
      open.back().levels = std::max(open.back().levels, loop.levels);
      open.back().deepest = std::max(open.back().deepest, loop.deepest);
    }
  }

  bool choose(Id loop, uint64_t size) {
    const std::optional<TripCount> trips = unrollable_trips(context_, loop);
    if (!trips) return false;
    const uint64_t growth = size * trips->repeats;
    if (is_marked(context_, loop) && growth > kMaxUnrolledSize && context_.goal != Goal::Legalize)
      return false;
    if (!context_.may_grow_by(growth)) return false;

    plans_.push_back({loop, *trips});
    return true;
  }

  void unroll(const UnrollPlan& plan) {
    const Id loop = plan.loop;
    context_.remark(Transform::Unroll, true, loop, [&] {
      return "unrolled a loop that repeats " + std::to_string(plan.trips.repeats) + " times";
    });
    const Id last = module_.prev(module_[loop].link());
    const Id continuing = LoopRegion(module_, loop).continuing();
    demote_loop_phis(module_, function_, loop);
    Id test = plan.trips.test;
    bool exits_when = plan.trips.exits_when;
    if (const Id guard = guard_latch(module_, loop); test == last) {
      test = guard;
      exits_when = true;
    }
    if (Inst& latch = module_[last]; latch.op == Op::Latch) {
      latch = {.op = Op::Unreachable, .prev = latch.prev, .next = latch.next};
    }

    // The loop becomes a Scope to break from, around a Scope to continue from.
    module_[loop].op = Op::Scope;
    module_[loop].count = 0;
    module_[loop].is_temporary = true;
    const Id trip = enclose_body(module_, loop, continuing);
    if (test && plan.trips.passes_until_then) decide_branch(module_, test, !exits_when);

    flag_crossing_exits(module_, function_, trip, loop);
    if (context_.is_on(Transform::StructureScopes)) structure_scope(module_, function_, trip);
    // Where nothing continues early, this spares the breaks a flag.
    dissolve_plain_scope(module_, trip);
    flag_crossing_exits(module_, function_, loop, loop);

    // Copies go before the original, which serves as the last trip.
    const Id original = module_.next(loop);
    for (uint32_t i = 0; i < plan.trips.repeats; ++i) copy_before(module_, original, last);
    if (test) decide_branch(module_, test, exits_when);
  }

  Context& context_;
  Module& module_;
  Function& function_;
  std::vector<UnrollPlan> plans_;
};

}  // namespace

void report_remaining_loops(const Context& context, const Function& function) {
  const Module& module = context.module;
  for (Id id : module.list(function.body)) {
    if (module.op(id) != Op::Loop ||
        !has_bit(LoopRegion(module, id).control(), spv::LoopControlMask::Unroll))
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
  return std::ranges::any_of(census.loops, may_unroll) && Unroller(context, function).run();
}

}  // namespace whittle::spirv
