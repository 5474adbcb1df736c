#include "spirv/analysis/trip_count.h"

#include <map>
#include <set>

#include "spirv/analysis/loops.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/composites.h"
#include "spirv/simplify/evaluate.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxExpressionDepth = 6;
/// Bounds the work of the interpreter for one trip, and the depth of its recursion.
constexpr size_t kMaxEvaluatedParts = 256;

/// Runs the scalars that a loop's test depends on, trip by trip. They may be lanes or members of
/// several header phis, and some may be unknown:
///
///   o.x < 4 && unknown   is false once o.x is 4
///
/// A value counts as known only if it is the same on every path through the trip.
class LoopInterpreter {
 public:
  /// The loop must have a Latch.
  LoopInterpreter(const Context& context, Id loop)
      : context_(context), module_(context.module), loop_(loop), labels_(module_) {
    Id label = loop;
    for (Id id : module_.between(loop, module_[loop].link())) {
      if (is_marker(module_.op(id))) label = id;
      if (module_.op(id) == Op::Phi) labels_[id] = label;
    }
  }

  /// The repeats before the first trip on which `condition` is certain to be `outcome`, if there
  /// are at most `limit`. It may have that outcome on an earlier trip too.
  std::optional<uint32_t> repeats_until(Id condition, bool outcome, uint32_t limit) {
    carried_.clear();
    is_first_trip_ = true;
    for (uint32_t repeats = 0;; ++repeats) {
      evaluated_.clear();
      if (evaluate({condition}) == Bits(outcome)) return repeats;
      if (repeats == limit || !advance()) return std::nullopt;
    }
  }

 private:
  using Bits = std::optional<uint64_t>;

  /// A scalar in a value, with the indices that lead to it.
  struct Part {
    Id value;
    IdList path;

    Part in(Id other) const { return {other, path}; }
    bool operator==(const Part&) const = default;
    bool operator<(const Part& other) const {
      if (value != other.value) return value.index < other.value.index;
      return std::ranges::lexicographical_compare(path, other.path, {}, &Id::index, &Id::index);
    }
  };

  /// Takes the back edge. Returns false if all further trips would be like this one.
  bool advance() {
    std::map<Part, Bits> next;
    // On the first trip, the next value of one part can bring in further parts.
    while (next.size() < carried_.size()) {
      for (const auto& [part, bits] : carried_) {
        if (!next.contains(part))
          next[part] = evaluate(part.in(LoopPhi(module_[part.value]).back_value()));
      }
    }
    is_first_trip_ = false;
    return std::exchange(carried_, next) != next;
  }

  /// Follows a part back through the instructions that only copy it.
  Part source_of(Part part) const {
    while (true) {
      const Inst& inst = module_[part.value];
      const bool has_member =
          !part.path.empty() && part.path[0].index < member_count(module_, inst.type).value_or(0);
      if (inst.op == Op::CopyObject || inst.op == Op::CopyLogical) {
        part.value = Unary(inst).operand();
      } else if ((!has_member && inst.op != Op::CompositeExtract) ||
                 !look_through(module_, part.value, part.path)) {
        return part;
      }
    }
  }

  Bits evaluate(const Part& part) {
    const Part source = source_of(part);
    if (module_[source.value].is_constant && source.path.empty())
      return constant_lane(module_, source.value);
    // A part is unknown while it is being computed, which ends the cycles of inner loops.
    const auto [entry, is_new] = evaluated_.try_emplace(source);
    if (is_new && evaluated_.size() <= kMaxEvaluatedParts) entry->second = compute(source);
    return entry->second;
  }

  // These evaluate every operand, needed or not, so that the first trip meets all carried parts.

  Bits compute(const Part& part) {
    const Inst& inst = module_[part.value];
    if (has_trait(module_, inst, kOpaqueMeaning)) return std::nullopt;
    if (inst.op == Op::Select)
      return choose(part, inst.condition(), Select(inst).if_true(), Select(inst).if_false());
    if (inst.op == Op::Any || inst.op == Op::All) return reduce(inst);
    if (inst.op != Op::Phi) return compute_lane(part);

    const Id label = labels_.get(part.value);
    if (!label) return std::nullopt;
    if (label == loop_) return header_value(part);
    const Id opener = module_[label].link();
    if (module_.op(label) == Op::End && module_.op(opener) == Op::If && inst.count == 2) {
      return choose(part, module_[opener].condition(), IfPhi(inst).then_value(),
                    IfPhi(inst).else_value());
    }
    return common_value(part);
  }

  Bits header_value(const Part& part) {
    const LoopPhi phi(module_[part.value]);
    if (is_first_trip_) return carried_[part] = evaluate(part.in(phi.entry_value()));
    const auto found = carried_.find(part);
    return found == carried_.end() ? std::nullopt : found->second;
  }

  Bits choose(const Part& part, Id condition, Id if_true, Id if_false) {
    const bool is_by_lane = shape_of(module_, condition).is_vector();
    const Bits taken = evaluate(is_by_lane ? part.in(condition) : Part{condition});
    // In `phi c, x` after `if c`, as a short-circuit operator makes it, c is known on each edge.
    const Bits first = if_true == condition ? 1 : evaluate(part.in(if_true));
    const Bits second = if_false == condition ? 0 : evaluate(part.in(if_false));
    if (taken) return *taken != 0 ? first : second;
    return first == second ? first : std::nullopt;
  }

  /// What all values that can reach a phi agree on, such as a lane that an inner loop leaves alone.
  Bits common_value(const Part& phi) {
    std::vector<Part> pending{phi};
    std::set<Part> seen{phi};
    std::set<Bits> values;
    while (!pending.empty()) {
      if (seen.size() > kMaxEvaluatedParts) return std::nullopt;
      const Part part = pending.back();
      pending.pop_back();
      const Inst& inst = module_[part.value];
      const Id label = labels_.get(part.value);
      if (inst.op != Op::Select && (!label || label == loop_)) {
        values.insert(evaluate(part));
        continue;
      }
      for (Id operand : candidates_of(inst)) {
        const Part source = source_of(part.in(operand));
        if (seen.insert(source).second) pending.push_back(source);
      }
    }
    return values.size() == 1 ? *values.begin() : std::nullopt;
  }

  Bits reduce(const Inst& inst) {
    const Id vector = Unary(inst).operand();
    std::set<Bits> values;
    for (uint32_t lane = 0; lane < shape_of(module_, vector).lanes; ++lane) {
      values.insert(evaluate({vector, {literal(lane)}}));
    }
    const Bits deciding = inst.op == Op::Any;
    if (values.contains(deciding)) return deciding;
    return values.size() == 1 ? *values.begin() : std::nullopt;
  }

  Bits compute_lane(const Part& part) {
    const Inst& inst = module_[part.value];
    const Op op = inst.op == Op::VectorTimesScalar ? Op::FMul : inst.op;
    if (!is_lanewise(op) && op != Op::Bitcast) return std::nullopt;
    const Shape from = shape_of(module_, inst.args().front());
    const Shape to = shape(module_, inst.type);
    if (!from.is_numeric() || !to.is_numeric()) return std::nullopt;
    if (op == Op::Bitcast)
      return from.width == to.width ? evaluate(part.in(Unary(inst).operand())) : std::nullopt;

    LaneOperands operands{};
    bool are_known = true;
    Bits decided;
    for (uint32_t i = 0; i < inst.count; ++i) {
      const bool is_vector = shape_of(module_, inst[i]).is_vector();
      const Bits operand = evaluate(is_vector ? part.in(inst[i]) : Part{inst[i]});
      if ((op == Op::LogicalAnd && operand == 0U) || (op == Op::LogicalOr && operand == 1U))
        decided = operand;
      are_known &= operand.has_value();
      operands[i] = operand.value_or(0);
    }
    return are_known ? evaluate_lane(op, from, to, operands, context_.floats) : decided;
  }

  const Context& context_;
  Module& module_;
  Id loop_;
  /// The label of each phi in the loop. Other phis are unknown, since a phi of an outer loop may
  /// hold what this loop computed on an earlier run.
  SideTable<Id> labels_;
  /// The parts of header phis that the test depends on, and their values on this trip.
  std::map<Part, Bits> carried_;
  std::map<Part, Bits> evaluated_;
  bool is_first_trip_ = true;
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
    // In a kernel the exit may also lead to a label outside the loop.
    const Inst& last = module[module.prev(after)];
    return last.op == Op::Exit && !is_exit_to(last, module[opener].link()) &&
           !may_continue(module, before, after, loop);
  };
  const Id else_marker = next_arm(module, opener);
  if (breaks(else_marker, module[opener].link())) return false;
  return breaks(opener, else_marker) ? std::optional(true) : std::nullopt;
}

/// Tries the tests of a loop that has a Latch.
std::optional<TripCount> count_trips(const Module& module, Id loop, uint32_t limit,
                                     auto simulation) {
  std::optional<TripCount> least;
  // A test counts only if every trip that goes on has passed it.
  for (Id id = module.next(loop); !is_terminator(module.op(id)); id = module.next(id)) {
    if (!is_opener(module.op(id))) continue;
    const std::optional<bool> exits_when = breaks_when(module, id, loop);
    if (exits_when) {
      const auto repeats = simulation.repeats_until(module[id].condition(), *exits_when, limit);
      if (repeats && (!least || *repeats < least->repeats)) {
        least = TripCount{*repeats, id, *exits_when};
      }
    }
    // Every loop is asked whether it runs just once, which its first test mostly tells.
    if (limit <= 1 && exits_when) break;
    if (may_continue(module, id, module[id].link(), loop)) break;
    id = module[id].link();
  }
  const LoopRegion region(module, loop);
  if (least || !region.latch().is_conditional()) return least;
  const bool exits_when = !region.latch().repeats_when();
  const auto repeats = simulation.repeats_until(region.latch().condition(), exits_when, limit);
  return repeats ? std::optional(TripCount{*repeats, region.latch_id(), exits_when}) : std::nullopt;
}

}  // namespace

std::optional<TripCount> find_trip_count(const Context& context, Id loop, uint32_t limit) {
  const Module& module = context.module;
  if (!LoopRegion(module, loop).has_latch()) return TripCount{0};
  std::optional<TripCount> trips =
      count_trips(module, loop, limit, CounterSimulation(context, loop));
  // Every loop is asked whether it runs just once, and the interpreter is too slow for that.
  if (trips || context.goal != Goal::Legalize || limit <= 1) return trips;
  trips = count_trips(module, loop, limit, LoopInterpreter(context, loop));
  if (trips) trips->passes_until_then = false;
  return trips;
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
