#include "spirv/analysis/scalar_code.h"

#include "spirv/analysis/use_walk.h"
#include "spirv/ir/variables.h"

namespace whittle::spirv {
namespace {

/// A value with more scalars counts as one, of a usual size.
constexpr uint32_t kMaxParts = 64;
constexpr uint8_t kRegistersOfLargeValue = 16;
constexpr size_t kUsualParameters = 16;

/// Those of an instruction mostly follow from the union of its operands'.
enum ValueTrait : uint8_t {
  kSeen = 1U << 0,
  kVarying = 1U << 1,  ///< It may differ between invocations.
  kFixable = 1U << 2,  ///< It is no constant yet, but may become one.
  kOpen = 1U << 3,     ///< It will never be a constant.
};

bool is_uniform_built_in(const Module& module, Id variable) {
  using enum spv::BuiltIn;
  const auto built_in = decoration_value(module, variable, spv::Decoration::BuiltIn);
  return built_in &&
         is_one_of(static_cast<spv::BuiltIn>(*built_in), WorkgroupId, NumWorkgroups, SubgroupId,
                   NumSubgroups, SubgroupSize, DrawIndex, BaseVertex, BaseInstance, ViewIndex);
}

bool is_uniform_variable(const Module& module, Id variable) {
  using enum spv::StorageClass;
  const spv::StorageClass storage = storage_of(module, variable);
  if (storage != Input) return !is_one_of(storage, Function, Private, Output, Workgroup);
  return is_uniform_built_in(module, variable);
}

/// Whether one constant operand may be enough to fix the result.
bool may_be_decided_by_one(Op op) {
  return is_one_of(op, Op::LogicalAnd, Op::LogicalOr, Op::Select);
}

}  // namespace

uint8_t ScalarCode::traits_of_outer_value(Id id) const {
  const Inst& inst = module_[id];
  if (inst.is_constant) return kSeen;
  if (info(inst.op).category == Category::Constant) return kSeen | kFixable;
  const bool is_uniform =
      inst.op == Op::Variable ? is_uniform_variable(module_, id) : inst.is_global;
  return is_uniform ? kSeen | kOpen : kSeen | kOpen | kVarying;
}

WHITTLE_ALWAYS_INLINE inline uint8_t ScalarCode::traits_of(Id operand) {
  uint8_t& traits = values_[operand.index].traits;
  if (traits == 0) [[unlikely]] {
    traits = traits_of_outer_value(operand);
  }
  return traits;
}

/// Only a loop's counter is taken to be uniform: one that starts so, and steps by a constant.
bool ScalarCode::is_uniform_phi(Id id, const Inst& phi) const {
  const Inst& step = module_[phi.args().back()];
  const Id start = phi.args().front();
  return info(step.op).signature == Signature::Int && step.count == 2 &&
         Binary(step).left() == id && module_[Binary(step).right()].is_global &&
         (module_[start].is_global || (value(start).traits & kVarying) == 0);
}

/// More than `kMaxParts` for a type that is not taken apart.
WHITTLE_ALWAYS_INLINE inline uint32_t ScalarCode::part_count(Id type) {
  const Shape numbers = shape(module_, type);
  return numbers.is_numeric() ? numbers.lanes : count_parts_of_aggregate(type);
}

uint32_t ScalarCode::count_parts_of_aggregate(Id type) {
  const std::optional<uint32_t> members = member_count(module_, type);
  if (!members) return 1;
  if (const uint32_t* known = part_counts_.find(type)) return *known;
  uint32_t count = 0;
  for (uint32_t i = 0; i < *members && i <= kMaxParts && count <= kMaxParts; ++i) {
    count += part_count(member_type(module_, type, i));
  }
  return part_counts_[type] = count == 0 ? kMaxParts + 1 : count;
}

uint32_t ScalarCode::offset_of(Id type, std::span<const Id> path) {
  uint32_t offset = 0;
  for (Id index : path) {
    if (module_.op(type) == Op::TypeStruct) {
      for (Id member : module_[type].args().first(index.index)) offset += part_count(member);
    } else {
      offset += index.index * part_count(member_type(module_, type, 0));
    }
    type = member_type(module_, type, index.index);
  }
  return offset;
}

WHITTLE_ALWAYS_INLINE inline void ScalarCode::add_parts_of(Id whole, uint32_t first,
                                                           uint32_t count) {
  const Value& source = value(whole);
  for (uint32_t i = first; i < first + count; ++i) {
    parts_.push_back(i < source.part_count ? part(source, i) : 0);
  }
}

/// Lists the parts of the result. Returns false if it, or an operand, is not taken apart.
bool ScalarCode::regroup(const Inst& inst, Value& result) {
  const auto size_of = [&](Id operand) { return part_count(module_.type_of(operand)); };
  const auto is_opaque = [&](Id type) {
    return !shape(module_, type).is_numeric() &&
           (part_count(type) > kMaxParts || !member_count(module_, type));
  };
  if (is_opaque(inst.type) ||
      inst.any_id([&](Id operand) { return is_opaque(module_.type_of(operand)); }))
    return false;
  const uint32_t count = part_count(inst.type);
  const size_t start = parts_.size();
  switch (inst.op) {
    case Op::CompositeExtract: {
      const Id whole = Extract(inst).composite();
      add_parts_of(whole, offset_of(module_.type_of(whole), Extract(inst).path()), count);
      break;
    }
    case Op::CompositeInsert: {
      const Insert insert(inst);
      const uint32_t offset = std::min(offset_of(inst.type, insert.path()), count);
      const uint32_t after = std::min(offset + size_of(insert.object()), count);
      add_parts_of(insert.composite(), 0, offset);
      add_parts_of(insert.object(), 0, after - offset);
      add_parts_of(insert.composite(), after, count - after);
      break;
    }
    case Op::VectorShuffle: {
      const Shuffle shuffle(inst);
      const uint32_t first = size_of(shuffle.first());
      for (Id lane : shuffle.components()) {
        const bool is_first = lane.index < first;
        add_parts_of(is_first ? shuffle.first() : shuffle.second(),
                     is_first ? lane.index : std::min(lane.index - first, kMaxParts), 1);
      }
      break;
    }
    default:
      // A cast between numbers of different widths has to move bits.
      if (inst.op == Op::Bitcast && size_of(Unary(inst).operand()) != count) return false;
      for (Id operand : inst.args()) add_parts_of(operand, 0, size_of(operand));
  }
  parts_.resize(start + count);
  result.first = static_cast<uint32_t>(start);
  result.part_count = static_cast<uint8_t>(count);
  result.is_regrouped = true;
  return true;
}

WHITTLE_ALWAYS_INLINE inline void ScalarCode::define(const Inst& inst, Value& result) {
  const Shape type = shape(module_, inst.type);
  uint32_t count = type.lanes;
  uint8_t registers = type.width > 32 ? 2 : 1;
  if (!type.is_numeric()) {
    count = type.is_data ? count_parts_of_aggregate(inst.type) : 1;
    const bool is_address = is_access_chain(inst.op) && !module_[inst.args().back()].is_global;
    registers = type.is_data || is_address ? 1 : 0;
    if (count > kMaxParts) registers *= kRegistersOfLargeValue;
    if (count > kMaxParts) count = 1;
  } else if (type.scalar == Scalar::Bool) {
    // Drivers move a comparison down to its use, and so hold an operand in its place.
    registers =
        is_one_of(info(inst.op).signature, Signature::IntCompare, Signature::FloatCompare) ? 1 : 0;
  }
  // Scalar units have no float arithmetic.
  const bool is_in_scalar_unit =
      (result.traits & kVarying) == 0 && (type.scalar != Scalar::Float || inst.op == Op::Load);
  // An argument counts in the caller.
  if (is_in_scalar_unit || inst.op == Op::FunctionParameter) registers = 0;
  if (registers == 0 && !inst.is_hoisted) return;
  result.part_count = static_cast<uint8_t>(count);
  for (uint32_t i = 0; i < count; ++i) scalars.push_back({result.at, registers, inst.is_hoisted});
}

WHITTLE_ALWAYS_INLINE inline void ScalarCode::add_uses(const Inst& user, const Value& operand) {
  if (operand.part_count == 1 && !operand.is_regrouped) return uses.push_back({operand.first, 0});
  if (operand.part_count == 0) return;
  const bool goes_by_lane =
      (is_lanewise(user.op) || user.op == Op::Select || user.op == Op::VectorTimesScalar) &&
      operand.part_count == shape(module_, user.type).lanes;
  const auto first_result = static_cast<ScalarIndex>(scalars.size());
  for (uint32_t i = 0; i < operand.part_count; ++i) {
    const ScalarIndex scalar = part(operand, i);
    if (scalar != 0) uses.push_back({scalar, goes_by_lane ? first_result + i : 0});
  }
}

WHITTLE_ALWAYS_INLINE inline ScalarCode::Value& ScalarCode::add_point(Id id, const Inst& inst) {
  const auto first = static_cast<ScalarIndex>(scalars.size());
  points.push_back({id, static_cast<uint32_t>(uses.size()), first, inst.op, inst.is_hoisted});
  return values_[id.index] = {.at = end(), .first = first};
}

void ScalarCode::describe(const Function& function, uint32_t size,
                          const SparseSet& fixed_parameters) {
  points.reserve(size + kUsualParameters);
  scalars.reserve(2 * size_t{size});
  uses.reserve(3 * size_t{size});
  points.assign(1, {});
  scalars.assign(1, {});
  uses.clear();
  parts_.clear();
  values_.resize(module_.id_limit(), Value{});
  for (Id id : module_.list(function.parameters)) {
    Value& parameter = add_point(id, module_[id]);
    parameter.traits = kSeen | kVarying | (fixed_parameters.contains(id) ? kFixable : kOpen);
    define(module_[id], parameter);
  }
  UseWalk walk(module_);
  for (Id id : module_.list(function.body)) {
    const Inst& inst = module_[id];
    if (inst.op == Op::DebugInst) continue;
    Value& result = add_point(id, inst);
    const bool is_regrouped = only_regroups(inst.op) && regroup(inst, result);
    uint8_t seen = kSeen;
    walk.for_each_use(id, inst, [&](Id operand) {
      seen |= traits_of(operand);
      if (!is_regrouped) add_uses(inst, value(operand));
    });
    const bool may_be_fixed =
        (seen & kFixable) != 0 && ((seen & kOpen) == 0 || may_be_decided_by_one(inst.op));
    points.back().may_be_fixed = may_be_fixed;
    if (!info(inst.op).has_type) continue;
    const bool is_uniform =
        inst.op == Op::Phi
            ? is_uniform_phi(id, inst)
            : (seen & kVarying) == 0 && (effect(inst.op) <= Effect::Guarded || inst.op == Op::Load);
    result.traits = kSeen | (is_uniform ? 0 : kVarying) | (may_be_fixed ? kFixable : kOpen);
    if (!is_regrouped) define(inst, result);
    const bool is_idle =
        points.back().first_use == uses.size() && points.back().first_scalar == scalars.size();
    if (is_idle && !inst.is_hoisted && inst.op != Op::Phi && inst.op != Op::FunctionCall)
      points.pop_back();
  }
  add_point(function.body, module_[function.body]);
}

}  // namespace whittle::spirv
