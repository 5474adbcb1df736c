#include "spirv/transforms/loops/trip_count.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/regions.h"
#include "spirv/simplify/evaluate.h"
#include "spirv/transforms/loops/loop_interpreter.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxExpressionDepth = 6;

/// Runs the one header phi that an exit test depends on.
class Simulation {
 public:
  Simulation(const Context& context, Id loop)
      : context_(context), module_(context.module), loop_(loop) {}

  std::optional<uint32_t> repeats_until(Id condition, bool outcome, uint32_t limit) {
    phi_ = {};
    for (uint32_t repeats = 0;; ++repeats) {
      const std::optional<uint64_t> result = evaluate(condition, 0);
      if (!result) return std::nullopt;
      if ((*result != 0) == outcome) return repeats;
      if (!phi_ || repeats == limit) return std::nullopt;
      const std::optional<uint64_t> next = evaluate(module_[phi_][1], 0);
      if (!next) return std::nullopt;
      current_ = *next;
    }
  }

 private:
  std::optional<uint64_t> evaluate(Id id, uint32_t depth) {
    const Inst& inst = module_[id];
    const Shape type = shape(module_, inst.type);
    if (type.lanes != 1 || depth > kMaxExpressionDepth) return std::nullopt;
    if (inst.is_constant) return constant_lane(module_, id);
    if (!phi_ && inst.op == Op::Phi && inst.count == 2 && module_[inst[0]].is_constant &&
        is_header_phi(id)) {
      phi_ = id;
      current_ = constant_lane(module_, inst[0]);
    }
    if (id == phi_) return current_;
    const bool is_cast = inst.op == Op::Bitcast && shape_of(module_, inst[0]).width == type.width;
    if (is_cast) return evaluate(inst[0], depth + 1);
    if (!is_lanewise(inst.op) || has_trait(module_, inst, kOpaqueMeaning)) return std::nullopt;
    LaneOperands operands{};
    for (uint32_t i = 0; i < inst.count; ++i) {
      const std::optional<uint64_t> operand = evaluate(inst[i], depth + 1);
      if (!operand) return std::nullopt;
      operands[i] = *operand;
    }
    return evaluate_lane(inst.op, shape_of(module_, inst[0]), type, operands, context_.floats);
  }

  bool is_header_phi(Id id) const {
    while (module_.op(id) == Op::Phi) id = module_.prev(id);
    return id == loop_;
  }

  const Context& context_;
  const Module& module_;
  Id loop_;
  Id phi_;
  uint64_t current_ = 0;
};

/// Whether a continue of `loop` may stand between two markers. A long stretch is assumed to hold
/// one.
bool may_continue(const Module& module, Id before, Id after, Id loop) {
  constexpr uint32_t kMaxSearched = 200;
  uint32_t searched = 0;
  for (Id id : module.between(before, after)) {
    const Inst& inst = module[id];
    const bool continues = inst.op == Op::Exit && module.op(inst.link()) == Op::Continuing &&
                           module[inst.link()].link() == loop;
    if (continues || ++searched > kMaxSearched) return true;
  }
  return false;
}

/// The outcome on which an If that stands directly in the body of `loop` is certain to leave it.
std::optional<bool> breaks_when(const Module& module, Id opener, Id loop) {
  if (module.op(opener) != Op::If) return std::nullopt;
  const auto breaks = [&](Id before, Id after) {
    const Inst& last = module[module.prev(after)];
    // In a kernel the exit may also lead to a label outside the loop.
    return last.op == Op::Exit && last.link() != module[opener].link() &&
           !may_continue(module, before, after, loop);
  };
  const Id else_marker = next_arm(module, opener);
  if (breaks(else_marker, module[opener].link())) return false;
  return breaks(opener, else_marker) ? std::optional(true) : std::nullopt;
}

/// Tries the tests of a loop that ends in the Latch `last`.
std::optional<TripCount> count_trips(const Module& module, Id loop, Id last, uint32_t limit,
                                     auto simulation) {
  std::optional<TripCount> least;
  // A test counts only if every trip that goes on has passed it.
  for (Id id = module.next(loop); !is_terminator(module.op(id)); id = module.next(id)) {
    if (!is_opener(module.op(id))) continue;
    if (const std::optional<bool> exits_when = breaks_when(module, id, loop)) {
      const auto repeats = simulation.repeats_until(module[id].condition(), *exits_when, limit);
      if (repeats && (!least || *repeats < least->repeats)) {
        least = TripCount{*repeats, id, *exits_when};
      }
    }
    if (may_continue(module, id, module[id].link(), loop)) break;
    id = module[id].link();
  }
  if (least || module[last].count == 0) return least;
  const bool exits_when = !module[last].repeats_when();
  const auto repeats = simulation.repeats_until(module[last].condition(), exits_when, limit);
  return repeats ? std::optional(TripCount{*repeats, last, exits_when}) : std::nullopt;
}

}  // namespace

std::optional<TripCount> find_trip_count(const Context& context, Id loop, uint32_t limit) {
  const Module& module = context.module;
  const Id last = module.prev(module[loop].link());
  if (module.op(last) != Op::Latch) return TripCount{0};
  std::optional<TripCount> trips =
      count_trips(module, loop, last, limit, Simulation(context, loop));
  // Every loop is asked whether it runs just once, and the interpreter is too slow for that.
  if (trips || context.goal != Goal::Legalize || limit <= 1) return trips;
  trips = count_trips(module, loop, last, limit, LoopInterpreter(context, loop));
  if (trips) trips->passes_until_then = false;
  return trips;
}

}  // namespace whittle::spirv
