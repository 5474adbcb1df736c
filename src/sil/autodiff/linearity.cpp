#include "sil/autodiff/linearity.h"

#include <algorithm>
#include <set>
#include <utility>

#include "sil/autodiff/activity.h"
#include "sil/autodiff/primitives.h"
#include "sil/ir/scan.h"

namespace whittle::sil::autodiff {
namespace {

/// Ends the search in a pullback that calls itself.
constexpr size_t kMaxPullbackDepth = 8;

enum class Operation : uint8_t { Sum, Product, Quotient, Zero, Other };

// clang-format off
/// Builtins, requirements and library functions.
constexpr std::pair<std::string_view, Operation> kOperations[] = {
    {"fadd", Operation::Sum}, {"fsub", Operation::Sum}, {"fneg", Operation::Sum},
    {"fpext", Operation::Sum}, {"fptrunc", Operation::Sum},
    {R"(AdditiveArithmetic."+")", Operation::Sum}, {R"(AdditiveArithmetic."-")", Operation::Sum},
    {R"(SignedNumeric."-")", Operation::Sum},
    {"fmul", Operation::Product}, {R"(Numeric."*")", Operation::Product},
    {"fdiv", Operation::Quotient}, {R"(FloatingPoint."/")", Operation::Quotient},
    {"AdditiveArithmetic.zero!getter", Operation::Zero},
    {"static AdditiveArithmetic<>.zero.getter", Operation::Zero}};

/// These hand on a value or a part of it, or end its life.
constexpr Op kPassive[] = {
    Op::copy_value, Op::move_value, Op::begin_borrow, Op::end_borrow, Op::struct_extract,
    Op::tuple_extract, Op::destructure_tuple, Op::tuple_element_addr, Op::struct_element_addr,
    Op::load, Op::begin_access, Op::end_access, Op::debug_value, Op::destroy_value,
    Op::destroy_addr, Op::dealloc_stack};

/// A closure that one of these yields was made by the functions at hand.
constexpr Op kClosureSources[] = {
    Op::function_ref, Op::witness_method, Op::partial_apply, Op::thin_to_thick_function,
    Op::convert_function, Op::copy_value, Op::move_value, Op::begin_borrow, Op::tuple,
    Op::destructure_tuple, Op::tuple_extract};
// clang-format on

Operation operation_of(const Instruction& call) {
  std::string_view name;
  if (call.is(Op::builtin)) {
    name = call.quoted().substr(0, call.quoted().find('_'));
  } else if (const Instruction* method = call.callee()->defined_by(Op::witness_method)) {
    name = method->member();
  } else if (call.direct_callee() && is_standard(*call.direct_callee())) {
    name = call.direct_callee()->display_name;
  }
  for (const auto& [known, operation] : kOperations) {
    if (known == name) return operation;
  }
  return Operation::Other;
}

bool is_literal_zero(const Value* value) {
  const Instruction* source = value->definition();
  if (source && source->is(Op::float_literal)) return source->literal() == "0x0";
  return source && (source->is(Op::struct_) || source->is(Op::tuple)) &&
         std::ranges::all_of(source->operands(), is_literal_zero);
}

const Value* whole_variable(const Value* value) {
  while (const Value* enclosing = enclosing_address(value)) value = enclosing;
  return value;
}

/// Follows the weights through one function. A value that they reach is *weighted*, and must be
/// made of weighted values and zeros alone, by operations that are linear in them.
class WeightFlow {
 public:
  WeightFlow(Function& function, const std::vector<bool>& weights, size_t depth)
      : function_(function), depth_(depth) {
    for (const Value* argument : function.entry()->arguments()) {
      const Convention convention = function.signature().arguments[argument->index()].convention;
      if (weights[argument->index()] || convention == Convention::Out) weighted_.insert(argument);
    }
  }

  bool is_linear() {
    const std::vector<Instruction*> code = function_.instructions();
    // Only the last round counts: it has seen all that is weighted.
    bool holds = false;
    for (size_t known = npos; std::exchange(known, weighted_.size()) != weighted_.size();) {
      holds = true;
      for (const Instruction* instruction : code) holds &= visit(*instruction);
    }
    return holds;
  }

 private:
  bool is_weighted(const Value* value) const { return weighted_.contains(whole_variable(value)); }
  bool is_term(const Value* value) const { return is_weighted(value) || is_literal_zero(value); }

  bool flow(const Value* source, const Value* target) {
    if (is_weighted(source)) weighted_.insert(whole_variable(target));
    return !is_weighted(target) || is_term(source);
  }

  bool visit(const Instruction& instruction) {
    if (instruction.is(Op::apply) || instruction.is(Op::builtin)) return visit_call(instruction);
    if (instruction.is(Op::return_)) return is_term(instruction.operand());
    if (instruction.is(Op::store) || instruction.is(Op::copy_addr)) {
      const Value* variable = whole_variable(instruction.destination());
      return (is_weighted(variable) || variable->defined_by(Op::alloc_stack)) &&
             flow(instruction.source(), variable);
    }
    bool holds = true;
    const bool is_passive = std::ranges::count(kPassive, instruction.op) > 0;
    for (size_t index = 0; const Value* operand : instruction.operands()) {
      if (instruction.is(Op::br)) {
        holds &= flow(operand, instruction.successors().front()->arguments()[index++]);
      } else if (is_passive || instruction.is(Op::struct_) || instruction.is(Op::tuple)) {
        for (const Value* result : instruction.results()) holds &= flow(operand, result);
      } else {
        holds &= !is_weighted(operand);
      }
    }
    return holds;
  }

  bool visit_call(const Instruction& call) {
    std::vector<const Value*> inputs;
    std::vector<const Value*> outputs = {call.result()};
    const bool is_builtin = call.is(Op::builtin);
    for (size_t index = is_builtin ? 0 : 1; index < call.operands().size(); ++index) {
      const Value* operand = call.operand(index);
      const Convention convention =
          is_builtin ? Convention::Unowned : call.parameter_of(index).convention;
      if (convention == Convention::Inout || convention == Convention::InoutAliasable) return false;
      if (operand->type.kind() != TypeKind::Metatype)
        (convention == Convention::Out ? outputs : inputs).push_back(operand);
    }
    const auto weighted = [&](const Value* value) { return is_weighted(value); };
    const auto count = static_cast<size_t>(std::ranges::count_if(inputs, weighted));
    const Operation operation = operation_of(call);
    if (count == 0 && operation != Operation::Zero) return std::ranges::none_of(outputs, weighted);
    for (const Value* output : outputs) weighted_.insert(whole_variable(output));
    switch (operation) {
      case Operation::Zero: return true;
      case Operation::Sum:
        return std::ranges::all_of(inputs, [&](const Value* input) { return is_term(input); });
      case Operation::Product: return count == 1;
      case Operation::Quotient: return count == 1 && is_weighted(inputs.front());
      case Operation::Other: break;
    }
    if (is_builtin || call.callee()->defined_by(Op::witness_method)) return false;
    Function* callee = call.direct_callee();
    // Each closure is checked by itself, with all arguments as weights.
    if (!callee) return count == inputs.size();
    std::vector<bool> weights;
    for (const Value* argument : call.arguments()) weights.push_back(is_weighted(argument));
    return callee->has_body() && depth_ < kMaxPullbackDepth &&
           WeightFlow(*callee, weights, depth_ + 1).is_linear();
  }

  Function& function_;
  size_t depth_;
  std::set<const Value*> weighted_;  ///< An address stands for its whole variable.
};

bool holds_closure(Type type) { return type.text().find("->") != npos; }

bool is_foreign_closure(const Value* value) {
  if (!holds_closure(value->type) || value->is_function_argument() || value->is_phi()) return false;
  const Instruction* source = value->definition();
  if (!source || !source->is(Op::apply))
    return !source || std::ranges::count(kClosureSources, source->op) == 0;
  return !source->direct_callee() || is_library(*source->direct_callee());
}

/// Whether the closure that the instruction makes, if any, would do as a pullback.
bool makes_only_linear(const Instruction& maker) {
  if (!maker.is(Op::partial_apply) && !maker.is(Op::thin_to_thick_function)) return true;
  const Instruction* reference = maker.operand()->defined_by(Op::function_ref);
  Function* function =
      reference ? maker.function().module().find_function(reference->symbol()) : nullptr;
  if (!function || !function->has_body()) return false;
  const size_t count = function->signature().arguments.size();
  std::vector<bool> weights(count - maker.arguments().size(), true);
  weights.resize(count, false);
  return WeightFlow(*function, weights, 0).is_linear();
}

}  // namespace

bool has_linear_pullback(Function& hand_written) {
  if (std::ranges::any_of(hand_written.signature().parameters, holds_closure, &Parameter::type))
    return false;
  // Any closure that the function or its callees make may be the one that it returns.
  std::vector<Function*> pending = {&hand_written};
  for (std::set<const Function*> seen; !pending.empty();) {
    Function* function = pending.back();
    pending.pop_back();
    if (!function || is_library(*function) || !seen.insert(function).second) continue;
    if (!function->has_body() || std::ranges::any_of(function->values(), is_foreign_closure))
      return false;
    for (const Instruction* instruction : function->instructions()) {
      if (!makes_only_linear(*instruction)) return false;
      if (instruction->is(Op::function_ref))
        pending.push_back(function->module().find_function(instruction->symbol()));
    }
  }
  return true;
}

}  // namespace whittle::sil::autodiff
