#include "spirv/simplify/float_ranges.h"

#include <limits>

#include "spirv/ir/annotations.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/evaluate.h"

namespace whittle::spirv {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr uint32_t kMaxRangeDepth = 3;

/// Holds all lanes. It has a finite bound only if the value cannot be a NaN, or may be taken not
/// to.
struct FloatRange {
  double low = -kInfinity;
  double high = kInfinity;

  bool is_bounded() const { return low > -kInfinity || high < kInfinity; }
};

FloatRange range_of_constant(const Module& module, Id constant) {
  const Shape type = shape_of(module, constant);
  FloatRange range{kInfinity, -kInfinity};
  for (uint32_t lane = 0; lane < type.lanes; ++lane) {
    const auto value = read_plain_float(constant_lane(module, constant, lane), type.width);
    if (!value) return {};
    range = {std::min(range.low, *value), std::max(range.high, *value)};
  }
  return range;
}

bool bounds_floats(Op op) {
  return is_one_of(op, Op::GlslFClamp, Op::GlslNClamp, Op::GlslFMin, Op::GlslNMin, Op::GlslFMax,
                   Op::GlslNMax, Op::GlslFAbs);
}

FloatRange range_of(const Context& context, Id value, uint32_t depth = kMaxRangeDepth) {
  const Module& module = context.module;
  const Inst& inst = module[value];
  if (inst.is_constant) return range_of_constant(module, value);
  if (!bounds_floats(inst.op) || depth == 0 || has_trait(module, inst, kOpaqueMeaning) ||
      !context.floats.permits(inst, shape(module, inst.type).width, kNoNan)) {
    return {};
  }
  const FloatRange a = range_of(context, inst.args().front(), depth - 1);
  // Unlike the others, this passes a NaN on, and shaders count on a later `max` to remove it.
  if (inst.op == Op::GlslFAbs) return a.is_bounded() ? FloatRange{0, std::max(-a.low, a.high)} : a;
  const FloatRange b = range_of(context, Binary(inst).right(), depth - 1);
  if (inst.op == Op::GlslFMin || inst.op == Op::GlslNMin) {
    return {std::min(a.low, b.low), std::min(a.high, b.high)};
  }
  const FloatRange raised{std::max(a.low, b.low), std::max(a.high, b.high)};
  if (!Clamp::matches(inst.op)) return raised;
  const FloatRange most = range_of(context, Clamp(inst).most(), depth - 1);
  // Crossed bounds leave the result undefined.
  if (b.high > most.low) return {};
  return {std::min(raised.low, most.low), std::min(raised.high, most.high)};
}

/// The outcome of a comparison of two numbers that are no NaNs.
std::optional<bool> compare_ranges(Op op, FloatRange a, FloatRange b) {
  const auto decide = [](bool always, bool never) {
    return always || never ? std::optional(always) : std::nullopt;
  };
  const bool are_apart = a.high < b.low || b.high < a.low;
  switch (op) {
    case Op::FOrdLessThan:
    case Op::FUnordLessThan: return decide(a.high < b.low, a.low >= b.high);
    case Op::FOrdLessThanEqual:
    case Op::FUnordLessThanEqual: return decide(a.high <= b.low, a.low > b.high);
    case Op::FOrdGreaterThan:
    case Op::FUnordGreaterThan: return decide(a.low > b.high, a.high <= b.low);
    case Op::FOrdGreaterThanEqual:
    case Op::FUnordGreaterThanEqual: return decide(a.low >= b.high, a.high < b.low);
    case Op::FOrdEqual:
    case Op::FUnordEqual: return decide(false, are_apart);
    default: return decide(are_apart, false);
  }
}

/// Whether the instruction gives its first operand, which lies in `x`.
bool changes_nothing_in(const Context& context, const Inst& inst, FloatRange x) {
  if (inst.op == Op::GlslFAbs) return x.low >= 0;
  const FloatRange second = range_of(context, Binary(inst).right());
  if (inst.op == Op::GlslPow) return x.low >= 0 && second.low == 1 && second.high == 1;
  if (inst.op == Op::GlslFMin || inst.op == Op::GlslNMin) return x.high <= second.low;
  return x.low >= second.high &&
         (!Clamp::matches(inst.op) || x.high <= range_of(context, Clamp(inst).most()).low);
}

}  // namespace

Id simplify_by_float_range(Builder& builder, const Inst& inst) {
  const bool compares = info(inst.op).signature == Signature::FloatCompare && inst.count == 2;
  if (!compares && !bounds_floats(inst.op) && inst.op != Op::GlslPow) return {};
  const Context& context = builder.context;
  Module& module = builder.module;
  const Id first = inst.args().front();
  const Shape type = shape_of(module, first);
  if (!type.is_numeric()) return {};
  const FloatRange x = range_of(context, first);
  if (!x.is_bounded()) return {};
  if (!compares) {
    const bool is_idle =
        changes_nothing_in(context, inst, x) &&
        context.floats.permits(inst, type.width, kNoNan | kNoSignedZero | kNoFlush);
    return is_idle ? first : Id{};
  }
  const FloatRange y = range_of(context, Binary(inst).right());
  const std::optional<bool> outcome = y.is_bounded() ? compare_ranges(inst.op, x, y) : std::nullopt;
  return outcome ? make_splat(module, inst.type, *outcome) : Id{};
}

}  // namespace whittle::spirv
