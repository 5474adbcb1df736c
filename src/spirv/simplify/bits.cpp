#include "spirv/simplify/bits.h"

#include <bit>

#include "spirv/analysis/integer_operations.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/bit_reversal.h"

namespace whittle::spirv {
namespace {

using core::KnownBits;

bool is_cut_short(Op op) {
  return is_one_of(op, Op::BitwiseAnd, Op::UMod, Op::ShiftLeftLogical, Op::ShiftRightLogical,
                   Op::UConvert, Op::GlslUMin, Op::CompositeExtract, Op::Load);
}

/// For an instruction of two operands, one of which is a constant.
class BitSimplifier {
 public:
  BitSimplifier(Builder& builder, const Inst& inst)
      : builder_(builder),
        module_(builder.module),
        inst_(inst),
        left_(Binary(inst).left()),
        right_(Binary(inst).right()),
        type_(shape_of(module_, left_)) {}

  Id simplify(BinaryForm form) {
    Lanes results{};
    // A shift or a quotient is seldom a constant, unless its operand has just been cut short.
    const bool scales = info(inst_.op).signature == Signature::Shift || inst_.op == Op::UDiv ||
                        inst_.op == Op::SDiv;
    bool is_constant = scales ? is_cut_short(module_.op(left_))
                              : inst_.op != Op::ISub && inst_.op != Op::BitwiseXor;
    bool is_identity = is_constant && module_.type_of(left_) == inst_.type;
    for (uint32_t lane = 0; lane < type_.lanes && (is_constant || is_identity); ++lane) {
      const KnownBits a = builder_.bits.of(left_, lane);
      const KnownBits b = builder_.bits.of(right_, lane);
      const KnownBits result =
          compute({form.opcode, type_.width}, form.swaps ? b : a, form.swaps ? a : b);
      is_constant &= result.only_value().has_value();
      results[lane] = result.low;
      is_identity &= leaves_unchanged(a, b);
    }
    if (is_constant) return make_constant(module_, inst_.type, results);
    if (is_identity) return left_;
    const std::optional<uint64_t> constant = splat_value(module_, right_);
    const Inst& inner = module_[left_];
    if (!constant || !binary_form(inner.op) || inner.decorations != inst_.decorations ||
        inner.type != inst_.type) {
      return {};
    }
    if (const Id source = supplier_of(inner, demanded_bits(*constant))) {
      return module_.type_of(source) == inst_.type ? emit(inst_.op, source, right_) : Id{};
    }
    return join_steps(inner, *constant);
  }

 private:
  Id emit(Op op, Id left, Id right) const { return builder_.emit(op, inst_.type, {left, right}); }
  Id emit(Op op, Id left, uint64_t right) const {
    return emit(op, left, make_splat(module_, module_.type_of(right_), right));
  }

  bool leaves_unchanged(const KnownBits& a, const KnownBits& b) const {
    switch (inst_.op) {
      case Op::BitwiseAnd: return (a.possible_ones() & ~b.ones) == 0;
      case Op::BitwiseOr: return (b.possible_ones() & ~a.ones) == 0;
      case Op::UMod: return a.high < b.low;
      case Op::GlslUMin: return a.high <= b.low;
      case Op::GlslUMax: return a.low >= b.high;
      case Op::GlslSMin: return a.signed_high <= b.signed_low;
      case Op::GlslSMax: return a.signed_low >= b.signed_high;
      default: return false;
    }
  }

  /// The bits of the left operand that the result depends on.
  uint64_t demanded_bits(uint64_t right) const {
    const uint64_t all = low_bits(type_.width);
    switch (inst_.op) {
      case Op::BitwiseAnd: return right;
      case Op::BitwiseOr: return all & ~right;
      case Op::UMod: return std::has_single_bit(right) ? right - 1 : all;
      case Op::ShiftLeftLogical: return right < type_.width ? all >> right : all;
      case Op::ShiftRightLogical:
      case Op::ShiftRightArithmetic: return right < type_.width ? all & all << right : all;
      default: return all;
    }
  }

  template <typename Predicate>
  bool holds_in_all_lanes(Id value, const Predicate& holds) const {
    for (uint32_t lane = 0; lane < type_.lanes; ++lane) {
      if (!holds(builder_.bits.of(value, lane))) return false;
    }
    return true;
  }

  /// The operand of `inner` that has the same demanded bits as its result, or none.
  Id supplier_of(const Inst& inner, uint64_t demanded) const {
    if (demanded == low_bits(type_.width)) return {};
    const bool adds = inner.op == Op::IAdd || inner.op == Op::ISub;
    if (!adds && !is_one_of(inner.op, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor)) return {};
    // Lower bits reach the demanded ones by a carry.
    if (adds) demanded = low_bits(std::bit_width(demanded));
    const auto is_neutral = [&](const KnownBits& known) {
      return (demanded & ~(inner.op == Op::BitwiseAnd ? known.ones : known.zeros)) == 0;
    };
    const Binary operands(inner);
    if (holds_in_all_lanes(operands.right(), is_neutral)) return operands.left();
    const bool is_left_neutral =
        info(inner.op).commutes && holds_in_all_lanes(operands.left(), is_neutral);
    return is_left_neutral ? operands.right() : Id{};
  }

  /// Makes one step of `(x op first) op second`.
  Id join_steps(const Inst& inner, uint64_t second) const {
    const Id x = Binary(inner).left();
    const uint64_t first = splat_value(module_, Binary(inner).right()).value_or(0);
    if (first == 0 || second == 0 || module_.type_of(x) != inst_.type) return {};
    const uint64_t all = low_bits(type_.width);
    const auto is_at_most = [&](uint64_t bound) {
      return holds_in_all_lanes(x, [&](const KnownBits& known) { return known.high <= bound; });
    };
    if (info(inst_.op).signature == Signature::Shift) {
      if (first >= type_.width || second >= type_.width) return {};
      if (inner.op == inst_.op && first + second < type_.width) {
        return emit(inst_.op, x, first + second);
      }
      const bool is_undone = inner.op == Op::ShiftLeftLogical &&
                             inst_.op == Op::ShiftRightLogical && is_at_most(all >> first);
      if (!is_undone) return {};
      return first < second ? emit(inst_.op, x, second - first) : emit(inner.op, x, first - second);
    }
    if (inst_.op == Op::UMod) {
      return inner.op == Op::UMod && first % second == 0 ? emit(Op::UMod, x, second) : Id{};
    }
    if (inst_.op != Op::UDiv) return {};
    if (inner.op == Op::UDiv && first <= all / second) return emit(Op::UDiv, x, first * second);
    if (inner.op != Op::IMul || !is_at_most(all / first)) return {};
    if (first % second == 0) return emit(Op::IMul, x, first / second);
    return second % first == 0 ? emit(Op::UDiv, x, second / first) : Id{};
  }

  Builder& builder_;
  Module& module_;
  const Inst& inst_;
  Id left_;
  Id right_;
  Shape type_;
};

/// A clamp that changes nothing, or the magnitude of what is not negative, is its first operand.
Id skip_idle_bounds(Builder& builder, const Inst& inst) {
  const Id value = inst.args().front();
  if (builder.module.type_of(value) != inst.type) return {};
  for (uint32_t lane = 0; lane < shape(builder.module, inst.type).lanes; ++lane) {
    const KnownBits x = builder.bits.of(value, lane);
    if (inst.op == Op::GlslSAbs) {
      if (x.signed_low < 0) return {};
      continue;
    }
    const KnownBits least = builder.bits.of(Clamp(inst).least(), lane);
    const KnownBits most = builder.bits.of(Clamp(inst).most(), lane);
    const bool is_within = inst.op == Op::GlslUClamp ? least.high <= x.low && x.high <= most.low
                                                     : least.signed_high <= x.signed_low &&
                                                           x.signed_high <= most.signed_low;
    if (!is_within) return {};
  }
  return value;
}

/// A lane of a built-in can have one value only, as gl_LocalInvocationID.z in a flat workgroup.
Id fixed_lane_of_built_in(Builder& builder, const Inst& inst) {
  Module& module = builder.module;
  const Id vector = Extract(inst).composite();
  if (module.op(vector) != Op::Load || Extract(inst).depth() != 1 ||
      !has_trait(module, module[module[vector].pointer()], kBuiltIn) ||
      shape_of(module, vector).scalar != Scalar::Int) {
    return {};
  }
  const auto value = builder.bits.of(vector, Extract(inst).first_index()).only_value();
  return value ? make_splat(module, inst.type, *value) : Id{};
}

}  // namespace

Id simplify_bits(Builder& builder, Inst& inst) {
  if (inst.has_known_bits_applied) return {};
  inst.has_known_bits_applied = true;
  if (inst.op == Op::CompositeExtract) return fixed_lane_of_built_in(builder, inst);
  const Module& module = builder.module;
  if (!shape(module, inst.type).is_numeric() ||
      !shape_of(module, inst.args().front()).is_numeric()) {
    return {};
  }
  if (is_one_of(inst.op, Op::GlslUClamp, Op::GlslSClamp, Op::GlslSAbs)) {
    return skip_idle_bounds(builder, inst);
  }
  const std::optional<BinaryForm> form = binary_form(inst.op);
  if (!form) return {};
  if (!inst.any_id([&](Id operand) { return module[operand].is_constant; })) {
    return inst.op == Op::BitwiseOr ? find_bit_reversal(builder, inst) : Id{};
  }
  return BitSimplifier(builder, inst).simplify(*form);
}

}  // namespace whittle::spirv
