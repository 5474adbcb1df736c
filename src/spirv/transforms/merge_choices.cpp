#include "spirv/transforms/merge_choices.h"

#include "spirv/analysis/speculation.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

class ChoiceMerger {
 public:
  explicit ChoiceMerger(const Context& context) : context_(context), module_(context.module) {}

  bool run(const IdList& choices) {
    bool changed = false;
    for (Id choice : choices) {
      if (module_.op(choice) == Op::Phi && !is_join_phi(module_, module_[choice])) continue;
      while ((choice = merge(choice))) changed = true;
    }
    return changed;
  }

 private:
  /// The one operand in which alike operations differ, if the choice could be made of that.
  std::optional<uint32_t> differing_operand(const Inst& choice, const IdList& values) const {
    const Inst& first = module_[values[0]];
    if (first.is_global || effect(first.op) != Effect::Pure || !may_restructure(context_, first) ||
        !may_restructure(context_, choice)) {
      return std::nullopt;
    }
    std::optional<uint32_t> index;
    for (Id id : values) {
      const Inst& other = module_[id];
      if (other.op != first.op || other.count != first.count ||
          other.decorations != first.decorations) {
        return std::nullopt;
      }
      for (uint32_t i = 0; i < first.count; ++i) {
        if (other[i] == first[i]) continue;
        if (index.value_or(i) != i || first.is_literal(i) ||
            !can_choose(choice, first, i, other[i])) {
          return std::nullopt;
        }
        index = i;
      }
    }
    return index;
  }

  bool can_choose(const Inst& choice, const Inst& operation, uint32_t index, Id other) const {
    const Inst& operand = module_[operation[index]];
    const Shape type = shape(module_, operand.type);
    if (operand.type != module_.type_of(other) || !type.is_numeric() || !type.is_data ||
        type.scalar == Scalar::Bool ||
        registers_for(module_, operand) > registers_for(module_, operation)) {
      return false;
    }
    // A driver has cheaper code for a slow operation with a constant.
    if ((operand.is_constant || module_[other].is_constant) &&
        speculation_cost(module_, operation) > 1) {
      return false;
    }
    if (choice.op == Op::Phi) return true;
    if (shape_of(module_, choice.condition()).is_vector()) return is_lanewise(operation.op);
    return !type.is_vector() || module_.version >= kVersion14;
  }

  /// Turns the choice into the operation. Returns the new choice of its operand, or none.
  Id merge(Id id) {
    Inst& choice = module_[id];
    if (choice.op != Op::Phi && choice.op != Op::Select) return {};
    const IdList values(candidates_of(choice));
    const std::optional<uint32_t> index = differing_operand(choice, values);
    if (!index ||
        !std::ranges::all_of(values, [&](Id value) { return module_[value].is_used_once; })) {
      return {};
    }
    const Inst& operation = module_[values[0]];
    IdList operands;
    if (choice.op == Op::Select) operands.push_back(choice.condition());
    for (Id value : values) operands.push_back(module_[value][*index]);
    const Id chosen =
        module_.emit_before(id, choice.op, module_.type_of(operands.back()), operands);
    if (const Id last = last_phi(module_, id); choice.op == Op::Phi && last != id) {
      module_.move_before(module_.next(last), id, id);
    }
    rewrite(module_, choice, operation.op, Operands(operation.args()), operation.literals);
    choice.operand(*index) = chosen;
    choice.decorations = operation.decorations;
    choice.location = operation.location;
    return chosen;
  }

  const Context& context_;
  Module& module_;
};

}  // namespace

bool merge_choices(Context& context, Function& /*function*/, const Census& census) {
  return ChoiceMerger(context).run(census.alike_choices);
}

}  // namespace whittle::spirv
