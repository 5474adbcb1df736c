#include "spirv/prepared/known_values.h"

#include "spirv/interface/spec_constants.h"
#include "spirv/simplify/evaluate.h"

namespace whittle::spirv {

KnownValues::KnownValues(const Outline& outline, const SpecValues& constants)
    : outline_(outline), module_(outline.module), facts_(module_.id_limit(), Fact{kUnknown, 0}) {
  bits_.reserve(2 * outline.open_scalars.size());
  for (Id id : outline.open_scalars) {
    const std::optional<uint32_t> spec_id = spec_id_of(module_, id);
    if (!spec_id) {
      evaluate(id);
    } else if (const auto given = constants.find(*spec_id); given != constants.end()) {
      const uint64_t bits = std::get<uint64_t>(given->second);
      set_bits(id, shape_of(module_, id).scalar == Scalar::Bool ? uint64_t{bits != 0} : bits);
    }
  }
}

std::optional<uint64_t> KnownValues::bits_of(Id id) const {
  id = resolve(id);
  if (is_computed(id)) return bits_[facts_[id.index].index];
  const Inst& inst = module_[id];
  if (!inst.is_constant || shape(module_, inst.type).lanes != 1) return std::nullopt;
  return constant_lane(module_, id);
}

void KnownValues::set_bits(Id id, uint64_t bits) {
  facts_[id.index] = {kBits, static_cast<uint32_t>(bits_.size())};
  bits_.push_back(bits);
}

void KnownValues::evaluate(Id id) {
  const Inst& inst = module_[id];
  const bool is_declared = inst.op == Op::SpecConstantOp;
  const Op op = is_declared ? SpecOperation(inst).opcode() : inst.op;
  const std::span<const Id> operands = inst.args(is_declared ? 1 : 0);
  if (op == Op::Select) {
    if (const auto condition = bits_of(operands[0]))
      set_equal(id, operands[*condition != 0 ? 1 : 2]);
    return;
  }
  LaneOperands bits{};
  bool are_all_known = true;
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<uint64_t> known = bits_of(operands[i]);
    const bool decides = op == Op::LogicalOr
                             ? known == 1
                             : is_one_of(op, Op::LogicalAnd, Op::BitwiseAnd) && known == 0;
    bits[i] = known.value_or(0);
    if (decides) return set_bits(id, bits[i]);
    are_all_known &= known.has_value();
  }
  if (!are_all_known) return;
  const Shape from = shape_of(module_, operands[0]);
  const Shape to = shape(module_, inst.type);
  std::optional<uint64_t> result;
  if (op == Op::Bitcast) {
    if (from.scalar == Scalar::Int && from.same_bits(to)) result = bits[0];
  } else if (BitField::matches(op)) {
    result = extract_bit_field(op, to.width, bits[0], bits[1], bits[2]);
  } else {
    result = evaluate_lane(op, from, to, bits, outline_.floats);
  }
  if (result) set_bits(id, *result);
}

}  // namespace whittle::spirv
