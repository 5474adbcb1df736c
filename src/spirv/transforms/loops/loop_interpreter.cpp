#include "spirv/transforms/loops/loop_interpreter.h"

#include <set>

#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/simplify/evaluate.h"

namespace whittle::spirv {
namespace {

/// Bounds the work for one trip, and with it the depth of the recursion.
constexpr size_t kMaxEvaluatedParts = 256;

}  // namespace

LoopInterpreter::LoopInterpreter(const Context& context, Id loop)
    : context_(context), module_(context.module), loop_(loop) {
  Id label = loop;
  for (Id id : module_.between(loop, module_[loop].link())) {
    if (is_marker(module_.op(id))) label = id;
    if (module_.op(id) == Op::Phi) labels_[id.index] = label;
  }
}

std::optional<uint32_t> LoopInterpreter::repeats_until(Id condition, bool outcome, uint32_t limit) {
  carried_.clear();
  is_first_trip_ = true;
  for (uint32_t repeats = 0;; ++repeats) {
    evaluated_.clear();
    if (evaluate({condition.index, {}}) == Bits(outcome)) return repeats;
    if (repeats == limit || !advance()) return std::nullopt;
  }
}

/// Takes the back edge. Returns false if all further trips would be like this one.
bool LoopInterpreter::advance() {
  std::map<Part, Bits> next;
  // On the first trip, the next value of one part can bring in further parts.
  while (next.size() < carried_.size()) {
    for (const auto& [part, bits] : carried_) {
      if (!next.contains(part)) next[part] = evaluate(part.in(module_[part.id()][1]));
    }
  }
  is_first_trip_ = false;
  return std::exchange(carried_, next) != next;
}

/// Moves a part to the operand from which its instruction copies it. Returns whether there is one.
bool LoopInterpreter::step_back(Part& part) const {
  const Inst& inst = module_[part.id()];
  std::vector<uint32_t>& path = part.path;
  const auto descend = [&](Id operand, size_t levels) {
    part.value = operand.index;
    path.erase(path.begin(), path.begin() + static_cast<ptrdiff_t>(levels));
    return true;
  };
  // The lanes of a vector count through the operands, which are scalars or vectors.
  const auto find_lane = [&](std::span<const Id> operands, uint32_t lane) {
    for (Id operand : operands) {
      const uint32_t lanes = shape_of(module_, operand).lanes;
      if (lanes == 0) break;
      if (lane < lanes) {
        path[0] = lane;
        return descend(operand, lanes == 1 ? 1 : 0);
      }
      lane -= lanes;
    }
    return false;
  };
  if (inst.op == Op::CopyObject || inst.op == Op::CopyLogical) return descend(inst[0], 0);
  if (inst.op == Op::CompositeExtract) {
    for (uint32_t i = inst.count; i-- > 1;) path.insert(path.begin(), inst.word(i));
    return descend(inst[0], 0);
  }
  if (path.empty() || path[0] >= member_count(module_, inst.type).value_or(0)) return false;
  switch (inst.op) {
    case Op::CompositeInsert: {
      const std::span<const Id> written = inst.args(2);
      const bool is_written =
          std::ranges::mismatch(written, path, {}, &Id::index).in1 == written.end();
      return is_written ? descend(inst[0], written.size()) : descend(inst[1], 0);
    }
    case Op::VectorShuffle: return find_lane(inst.args().first(2), inst.word(2 + path[0]));
    case Op::CompositeConstruct:
      if (module_.op(inst.type) == Op::TypeVector) return find_lane(inst.args(), path[0]);
      return path[0] < inst.count && descend(inst[path[0]], 1);
    case Op::CompositeConstructReplicateEXT: return descend(inst[0], 1);
    default: {
      const Id member = inst.is_global ? constant_member(module_, part.id(), path[0]) : Id{};
      return member && descend(member, 1);
    }
  }
}

LoopInterpreter::Part LoopInterpreter::source_of(Part part) const {
  while (step_back(part)) {
  }
  return part;
}

LoopInterpreter::Bits LoopInterpreter::evaluate(const Part& part) {
  const Part source = source_of(part);
  if (module_[source.id()].is_constant && source.path.empty())
    return constant_lane(module_, source.id());
  // A part is unknown while it is being computed, which ends the cycles of inner loops.
  const auto [entry, is_new] = evaluated_.try_emplace(source);
  if (is_new && evaluated_.size() <= kMaxEvaluatedParts) entry->second = compute(source);
  return entry->second;
}

// These evaluate every operand, needed or not, so that the first trip meets all carried parts.

LoopInterpreter::Bits LoopInterpreter::compute(const Part& part) {
  const Inst& inst = module_[part.id()];
  if (has_trait(module_, inst, kOpaqueMeaning)) return std::nullopt;
  if (inst.op == Op::Select) return choose(part, inst.condition(), inst[1], inst[2]);
  if (inst.op == Op::Any || inst.op == Op::All) return reduce(inst);
  if (inst.op != Op::Phi) return compute_lane(part);

  const auto found = labels_.find(part.value);
  if (found == labels_.end()) return std::nullopt;
  if (found->second == loop_) return header_value(part);
  const Inst& label = module_[found->second];
  if (label.op == Op::End && module_.op(label.link()) == Op::If && inst.count == 2)
    return choose(part, module_[label.link()].condition(), inst[0], inst[1]);
  return common_value(part);
}

LoopInterpreter::Bits LoopInterpreter::header_value(const Part& part) {
  const Inst& phi = module_[part.id()];
  if (is_first_trip_ && phi.count == 2) return carried_[part] = evaluate(part.in(phi[0]));
  const auto found = carried_.find(part);
  return found == carried_.end() ? std::nullopt : found->second;
}

LoopInterpreter::Bits LoopInterpreter::choose(const Part& part, Id condition, Id if_true,
                                              Id if_false) {
  const bool is_by_lane = shape_of(module_, condition).is_vector();
  const Bits taken = evaluate(is_by_lane ? part.in(condition) : Part{condition.index, {}});
  // A short-circuit operator passes its condition on, along the edge that tells what it is.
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
    const Inst& inst = module_[part.id()];
    const auto label = labels_.find(part.value);
    if (inst.op != Op::Select && (label == labels_.end() || label->second == loop_)) {
      values.insert(evaluate(part));
      continue;
    }
    for (Id operand : inst.args(inst.op == Op::Select ? 1 : 0)) {
      const Part source = source_of(part.in(operand));
      if (seen.insert(source).second) pending.push_back(source);
    }
  }
  return values.size() == 1 ? *values.begin() : std::nullopt;
}

LoopInterpreter::Bits LoopInterpreter::reduce(const Inst& inst) {
  std::set<Bits> values;
  for (uint32_t lane = 0; lane < shape_of(module_, inst[0]).lanes; ++lane) {
    values.insert(evaluate({inst[0].index, {lane}}));
  }
  const Bits deciding = inst.op == Op::Any;
  if (values.contains(deciding)) return deciding;
  return values.size() == 1 ? *values.begin() : std::nullopt;
}

LoopInterpreter::Bits LoopInterpreter::compute_lane(const Part& part) {
  const Inst& inst = module_[part.id()];
  const Op op = inst.op == Op::VectorTimesScalar ? Op::FMul : inst.op;
  if (!is_lanewise(op) && op != Op::Bitcast) return std::nullopt;
  const Shape from = shape_of(module_, inst[0]);
  const Shape to = shape(module_, inst.type);
  if (!from.is_numeric() || !to.is_numeric()) return std::nullopt;
  if (op == Op::Bitcast) return from.width == to.width ? evaluate(part.in(inst[0])) : std::nullopt;

  LaneOperands operands{};
  bool are_known = true;
  Bits decided;
  for (uint32_t i = 0; i < inst.count; ++i) {
    const bool is_vector = shape_of(module_, inst[i]).is_vector();
    const Bits operand = evaluate(is_vector ? part.in(inst[i]) : Part{inst[i].index, {}});
    if ((op == Op::LogicalAnd && operand == 0U) || (op == Op::LogicalOr && operand == 1U))
      decided = operand;
    are_known &= operand.has_value();
    operands[i] = operand.value_or(0);
  }
  return are_known ? evaluate_lane(op, from, to, operands, context_.floats) : decided;
}

}  // namespace whittle::spirv
