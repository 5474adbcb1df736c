#include "spirv/analysis/loop_interpreter.h"

#include <set>

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/composites.h"
#include "spirv/simplify/evaluate.h"

namespace whittle::spirv {
namespace {

/// Bounds the work for one trip, and with it the depth of the recursion.
constexpr size_t kMaxEvaluatedParts = 256;

}  // namespace

LoopInterpreter::LoopInterpreter(const Context& context, Id loop)
    : context_(context), module_(context.module), loop_(loop), labels_(module_) {
  Id label = loop;
  for (Id id : module_.between(loop, module_[loop].link())) {
    if (is_marker(module_.op(id))) label = id;
    if (module_.op(id) == Op::Phi) labels_[id] = label;
  }
}

std::optional<uint32_t> LoopInterpreter::repeats_until(Id condition, bool outcome, uint32_t limit) {
  carried_.clear();
  is_first_trip_ = true;
  for (uint32_t repeats = 0;; ++repeats) {
    evaluated_.clear();
    if (evaluate({condition}) == Bits(outcome)) return repeats;
    if (repeats == limit || !advance()) return std::nullopt;
  }
}

/// Takes the back edge. Returns false if all further trips would be like this one.
bool LoopInterpreter::advance() {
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

/// Moves a part to the operand from which its instruction copies it. Returns whether there is one.
bool LoopInterpreter::step_back(Part& part) const {
  const Inst& inst = module_[part.value];
  if (inst.op == Op::CopyObject || inst.op == Op::CopyLogical) {
    part.value = Unary(inst).operand();
    return true;
  }
  const bool has_member =
      !part.path.empty() && part.path[0].index < member_count(module_, inst.type).value_or(0);
  return (has_member || inst.op == Op::CompositeExtract) &&
         look_through(module_, part.value, part.path);
}

LoopInterpreter::Part LoopInterpreter::source_of(Part part) const {
  while (step_back(part)) {
  }
  return part;
}

LoopInterpreter::Bits LoopInterpreter::evaluate(const Part& part) {
  const Part source = source_of(part);
  if (module_[source.value].is_constant && source.path.empty())
    return constant_lane(module_, source.value);
  // A part is unknown while it is being computed, which ends the cycles of inner loops.
  const auto [entry, is_new] = evaluated_.try_emplace(source);
  if (is_new && evaluated_.size() <= kMaxEvaluatedParts) entry->second = compute(source);
  return entry->second;
}

// These evaluate every operand, needed or not, so that the first trip meets all carried parts.

LoopInterpreter::Bits LoopInterpreter::compute(const Part& part) {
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

LoopInterpreter::Bits LoopInterpreter::header_value(const Part& part) {
  const LoopPhi phi(module_[part.value]);
  if (is_first_trip_) return carried_[part] = evaluate(part.in(phi.entry_value()));
  const auto found = carried_.find(part);
  return found == carried_.end() ? std::nullopt : found->second;
}

LoopInterpreter::Bits LoopInterpreter::choose(const Part& part, Id condition, Id if_true,
                                              Id if_false) {
  const bool is_by_lane = shape_of(module_, condition).is_vector();
  const Bits taken = evaluate(is_by_lane ? part.in(condition) : Part{condition});
  // In `phi c, x` after `if c`, as a short-circuit operator makes it, the edge tells the value of
  // c.
  const Bits first = if_true == condition ? 1 : evaluate(part.in(if_true));
  const Bits second = if_false == condition ? 0 : evaluate(part.in(if_false));
  if (taken) return *taken != 0 ? first : second;
  return first == second ? first : std::nullopt;
}

/// What all values that can reach a phi agree on, such as a lane that an inner loop leaves alone.
LoopInterpreter::Bits LoopInterpreter::common_value(const Part& phi) {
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

LoopInterpreter::Bits LoopInterpreter::reduce(const Inst& inst) {
  const Id vector = Unary(inst).operand();
  std::set<Bits> values;
  for (uint32_t lane = 0; lane < shape_of(module_, vector).lanes; ++lane) {
    values.insert(evaluate({vector, {literal(lane)}}));
  }
  const Bits deciding = inst.op == Op::Any;
  if (values.contains(deciding)) return deciding;
  return values.size() == 1 ? *values.begin() : std::nullopt;
}

LoopInterpreter::Bits LoopInterpreter::compute_lane(const Part& part) {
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

}  // namespace whittle::spirv
