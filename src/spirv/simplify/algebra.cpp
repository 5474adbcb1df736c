#include "spirv/simplify/algebra.h"

#include "spirv/ir/constants.h"
#include "spirv/ir/views.h"
#include "spirv/simplify/fold.h"
#include "spirv/simplify/poison.h"

namespace whittle::spirv {
namespace {

/// What the code that is generated from rules.txt calls. The functions that make a value return
/// none where the types do not fit, or where an operand is none.
class Matcher {
 public:
  /// Without a builder, no instruction is made.
  Matcher(const Context& context, Builder* builder, const Inst& root)
      : context_(context), builder_(builder), module_(context.module), root_(root) {}

  const Inst& operator[](Id id) const { return module_[id]; }

  bool is_inner(Id id, Op op) const {
    return module_.op(id) == op && module_[id].decorations == root_.decorations;
  }

  template <typename Number>
  bool equals(Id id, Number number) const {
    if (!module_[id].is_constant) return false;
    const std::optional<uint64_t> bits = bits_of(number, shape_of(module_, id));
    return bits && splat_value(module_, id) == bits;
  }

  bool permits(uint32_t permissions) const {
    return result().scalar == Scalar::Float &&
           context_.floats.permits(root_, result().width, permissions);
  }

  bool rounds_to_nearest() const { return context_.floats.rounds_to_nearest(result().width); }

  bool is_never_poison(Id id) const { return !may_be_poison(module_, id); }

  template <typename Number>
  Id constant(Number number) const {
    const std::optional<uint64_t> bits = bits_of(number, result());
    return bits ? make_splat(module_, root_.type, *bits) : Id{};
  }

  /// Integer instructions may mix signedness, so an operand may differ from the result in that.
  Id as_result(Id value) const {
    if (module_.type_of(value) == root_.type) return value;
    if (builder_ == nullptr || result().scalar != Scalar::Int ||
        !shape_of(module_, value).same_bits(result())) {
      return {};
    }
    return builder_->emit(Op::Bitcast, root_.type, {value});
  }

  Id fold(Op op, Operands operands) const {
    std::array<Id, 3> storage;
    std::ranges::copy(operands, storage.begin());
    return spirv::fold(context_, {.op = op,
                                  .count = static_cast<uint16_t>(operands.size()),
                                  .operands = storage.data(),
                                  .type = root_.type});
  }

  /// Whether a select with this condition can give the result.
  bool can_be_chosen_by(Id condition, Id original_type) const {
    const uint32_t lanes = shape(module_, original_type).lanes;
    return lanes == result().lanes &&
           (is_lanewise(root_.op) || shape_of(module_, condition).lanes == 1);
  }

  Id emit(Op op, std::initializer_list<Id> operands) const {
    if (builder_ == nullptr) return {};
    for (Id operand : operands) {
      // A scalar condition that selected vectors cannot become a lane by lane operand.
      if (!operand || (op != Op::Select && shape_of(module_, operand).lanes != result().lanes)) {
        return {};
      }
    }
    // wgpu takes these two only for scalars, so a select of vectors stays one.
    const bool joins = op == Op::LogicalAnd || op == Op::LogicalOr;
    if (joins && root_.op == Op::Select && result().is_vector()) return {};
    if (op != Op::Select && !has_plain_signedness(op, operands)) return {};
    return builder_->emit(op, root_.type, operands);
  }

 private:
  Shape result() const { return shape(module_, root_.type); }

  /// SPIR-V lets an instruction mix signed and unsigned types, and negate an unsigned one. The
  /// languages that it is translated to do not, and wgpu refuses such a module.
  bool has_plain_signedness(Op op, std::initializer_list<Id> operands) const {
    const Id first = *operands.begin();
    if (shape_of(module_, first).scalar != Scalar::Int) return true;
    if (op == Op::SNegate && !result().is_signed) return false;
    const Id type = result().scalar == Scalar::Int ? root_.type : module_.type_of(first);
    return std::ranges::all_of(operands, [&](Id id) { return module_.type_of(id) == type; });
  }

  static std::optional<uint64_t> bits_of(bool value, Shape type) {
    return type.scalar == Scalar::Bool ? std::optional<uint64_t>(value) : std::nullopt;
  }
  static std::optional<uint64_t> bits_of(int64_t value, Shape type) {
    return type.scalar == Scalar::Int ? std::optional(value & low_bits(type.width)) : std::nullopt;
  }
  static std::optional<uint64_t> bits_of(double value, Shape type) {
    return type.scalar == Scalar::Float ? std::optional(encode_float(value, type.width))
                                        : std::nullopt;
  }

  const Context& context_;
  Builder* builder_;
  Module& module_;
  const Inst& root_;
};

WHITTLE_ALWAYS_INLINE inline bool has_select_operand(const Matcher& m, const Inst& inst) {
  return inst.literals == 0 && (inst.count == 1 || inst.count == 2) &&
         (m[inst.args().front()].op == Op::Select || m[inst.args().back()].op == Op::Select);
}

/// Stands for one rule for each instruction and order of operands. After a comparison the new
/// select chooses between Booleans, so the rules make it the condition, its negation or a constant.
///
///   op (select c, #a, #b), #k   =>   select c, (op a, k), (op b, k)
Id fold_into_choices(const Matcher& m, const Inst& inst) {
  const Id chosen = m[inst.args().back()].is_constant ? inst.args().front() : inst.args().back();
  if (!m.is_inner(chosen, Op::Select) ||
      (!is_lanewise(inst.op) && inst.op != Op::VectorTimesScalar)) {
    return {};
  }
  const Select select(m[chosen]);
  if (!m[select.if_true()].is_constant || !m[select.if_false()].is_constant ||
      !m.can_be_chosen_by(select.condition(), select.inst.type)) {
    return {};
  }
  const auto result_for = [&](Id choice) {
    IdList operands(inst.args());
    std::ranges::replace(operands, chosen, choice);
    return m.fold(inst.op, operands);
  };
  const Id if_true = result_for(select.if_true());
  const Id if_false = result_for(select.if_false());
  return m.emit(Op::Select, {select.condition(), if_true, if_false});
}

Id first_match(const Matcher& m, const Inst& inst) {
#include "spirv/generated/rules.inc"
  return has_select_operand(m, inst) ? fold_into_choices(m, inst) : Id{};
}

}  // namespace

Id apply_rules(Builder& builder, const Inst& inst) {
  if (inst.op != Op::Select && !shape(builder.module, inst.type).is_numeric()) return {};
  return first_match({builder.context, &builder, inst}, inst);
}

Id existing_result(const Context& context, Op op, Id type, IdList operands) {
  const Module& module = context.module;
  if (info(op).commutes && module[operands[0]].is_constant) std::ranges::reverse(operands);
  const Inst inst{.op = op,
                  .count = static_cast<uint16_t>(operands.size()),
                  .operands = operands.data(),
                  .type = type};
  if (const Id constant = fold(context, inst)) return constant;
  if (op != Op::Select && !shape(module, type).is_numeric()) return {};
  return first_match({context, nullptr, inst}, inst);
}

}  // namespace whittle::spirv
