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
  Matcher(Builder& builder, const Inst& root)
      : builder_(builder), module_(builder.module), root_(root) {}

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
           builder_.context.floats.permits(root_, result().width, permissions);
  }

  bool rounds_to_nearest() const {
    return builder_.context.floats.rounds_to_nearest(result().width);
  }

  bool is_never_poison(Id id) const { return !may_be_poison(module_, id); }

  template <typename Number>
  Id constant(Number number) const {
    const std::optional<uint64_t> bits = bits_of(number, result());
    return bits ? make_splat(module_, root_.type, *bits) : Id{};
  }

  /// Integer instructions may mix signedness, so an operand may differ from the result in that.
  Id as_result(Id value) const {
    if (module_.type_of(value) == root_.type) return value;
    if (result().scalar != Scalar::Int || !shape_of(module_, value).same_bits(result())) return {};
    return builder_.emit(Op::Bitcast, root_.type, {value});
  }

  Id fold(Op op, std::initializer_list<Id> operands) const {
    std::array<Id, 3> storage;
    std::ranges::copy(operands, storage.begin());
    return spirv::fold(builder_.context, {.op = op,
                                          .count = static_cast<uint16_t>(operands.size()),
                                          .operands = storage.data(),
                                          .type = root_.type});
  }

  Id emit(Op op, std::initializer_list<Id> operands) const {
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
    return builder_.emit(op, root_.type, operands);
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

  Builder& builder_;
  Module& module_;
  const Inst& root_;
};

/// Stands for one rule for each comparison and order of operands. The new select chooses between
/// Boolean constants, so the rules make it the condition, its negation or a constant.
///
///   compare (select c, #a, #b), #k   =>   select c, (compare a, k), (compare b, k)
Id compare_choices(const Matcher& m, const Inst& inst) {
  const Signature signature = info(inst.op).signature;
  const bool compares = signature == Signature::IntCompare || signature == Signature::FloatCompare;
  if (!compares || inst.count != 2) return {};
  const Binary comparison(inst);
  const bool is_left_known = m[comparison.left()].is_constant;
  const Id known = is_left_known ? comparison.left() : comparison.right();
  const Id other = is_left_known ? comparison.right() : comparison.left();
  if (!m[known].is_constant || !m.is_inner(other, Op::Select)) return {};
  const Select select(m[other]);
  if (!m[select.if_true()].is_constant || !m[select.if_false()].is_constant) return {};
  const auto compare = [&](Id choice) {
    return is_left_known ? m.fold(inst.op, {known, choice}) : m.fold(inst.op, {choice, known});
  };
  return m.emit(Op::Select,
                {select.condition(), compare(select.if_true()), compare(select.if_false())});
}

}  // namespace

Id apply_rules(Builder& builder, const Inst& inst) {
  if (inst.op != Op::Select && !shape(builder.module, inst.type).is_numeric()) return {};
  const Matcher m(builder, inst);
#include "spirv/generated/rules.inc"
  return compare_choices(m, inst);
}

}  // namespace whittle::spirv
