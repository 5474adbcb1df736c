#include "sil/ownership/inference.h"

#include <algorithm>
#include <charconv>

#include "sil/ir/control_flow.h"
#include "sil/ir/hidden_types.h"
#include "sil/ir/module.h"
#include "sil/ir/scan.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/instruction_syntax.h"

namespace whittle::sil {
namespace {

void set_type(Value* value, Type type, bool is_exact) {
  if (value->type_is_exact || !type) return;
  value->type = type;
  value->type_is_exact = is_exact;
}

Type element_at(Type aggregate, std::string_view digits) {
  size_t index = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), index);
  return index < aggregate.elements().size() ? aggregate.elements()[index] : Type();
}

void infer_field_type(Instruction& instruction, TypeTable& types) {
  const Value* base = instruction.operand();
  const bool is_element = instruction.member().empty();
  const Type field = is_element ? element_at(base->type, instruction.literal())
                                : types.field_type(base->type, instruction.field());
  const bool is_address = info(instruction.op).name.ends_with("_addr");
  // Declarations spell a field before it is lowered, which changes functions and metatypes.
  const bool is_lowered =
      is_element || base->type.name() == "Optional" || field.text().starts_with("Builtin.");
  set_type(instruction.result(), is_address ? field.address() : field,
           base->type_is_exact && is_lowered);
}

void infer_call_types(Instruction& call, TypeTable& types) {
  const FunctionType& callee = call.callee_type();
  const std::vector<Type> arguments = call.substitutions();
  const auto substituted = [&](const Parameter& result) {
    const Type type = types.substitute(result.type, callee.generic_names, arguments);
    return is_indirect(result.convention) ? type.address() : type;
  };
  const bool is_exact = arguments.empty() && call.types.back().text().find("@substituted") == npos;
  if (call.is(Op::begin_apply)) {
    for (size_t index = 0; index < callee.yields.size(); ++index) {
      set_type(call.results()[index], substituted(callee.yields[index]), is_exact);
    }
    return;
  }
  std::vector<Type> results;
  for (const Parameter& result : callee.direct_results()) results.push_back(substituted(result));
  set_type(call.result(), types.tuple(results), is_exact);
}

void infer_special_types(Instruction& instruction, TypeTable& types) {
  Value* result = instruction.result();
  const Value* operand = instruction.operands().empty() ? nullptr : instruction.operand();
  switch (instruction.op) {
    case Op::apply:
    case Op::begin_apply: infer_call_types(instruction, types); break;
    case Op::string_literal: set_type(result, types.get("Builtin.RawPointer"), true); break;
    case Op::store_borrow:
      set_type(result, instruction.destination()->type, instruction.destination()->type_is_exact);
      break;
    case Op::project_box:
      set_type(result, element_at(operand->type, instruction.literal()).address(), false);
      break;
    case Op::begin_cow_mutation:
      set_type(result, types.get("Builtin.Int1"), true);
      set_type(instruction.results().back(), operand->type, operand->type_is_exact);
      break;
    case Op::moveonlywrapper_to_copyable:
    case Op::moveonlywrapper_to_copyable_addr: {
      std::string text(operand->type.text());
      replace_all(text, "@moveOnly ", "");
      set_type(result, types.get(text), false);
      break;
    }
    case Op::tuple: {
      std::vector<Type> elements;
      for (const Value* element : instruction.operands()) elements.push_back(element->type);
      const bool is_exact = std::ranges::all_of(instruction.operands(), &Value::type_is_exact);
      if (!instruction.types.empty()) set_type(result, instruction.types.front(), true);
      set_type(result, types.tuple(elements), is_exact);
      break;
    }
    default: {
      const std::vector<Type> fields = types.field_types(operand->type);
      if (fields.size() != instruction.results().size()) break;
      const bool is_exact = operand->type_is_exact && instruction.is(Op::destructure_tuple);
      for (Value* part : instruction.results()) set_type(part, fields[part->index()], is_exact);
    }
  }
}

void infer_types(Instruction& instruction) {
  if (std::ranges::all_of(instruction.results(), &Value::type_is_exact)) return;
  TypeTable& types = instruction.function().module().types;
  Value* result = instruction.result();
  switch (info(instruction.op).type) {
    case TypeRule::First: set_type(result, instruction.types.front(), true); break;
    case TypeRule::FirstAddress: set_type(result, instruction.types.front().address(), true); break;
    case TypeRule::Last:
      if (!instruction.types.empty()) set_type(result, instruction.types.back(), true);
      break;
    case TypeRule::LastAddress: set_type(result, instruction.types.back().address(), false); break;
    case TypeRule::Operand:
      set_type(result, instruction.operand()->type, instruction.operand()->type_is_exact);
      break;
    case TypeRule::Loaded:
      set_type(result, instruction.operand()->type.object(), instruction.operand()->type_is_exact);
      break;
    case TypeRule::Field: infer_field_type(instruction, types); break;
    case TypeRule::Special: infer_special_types(instruction, types); break;
    case TypeRule::Nothing:
    case TypeRule::Unknown: break;
  }
}

/// What one use reveals of its value. `destroy_value` of a trivial value is not valid SIL.
Triviality revealed_by(Use use) {
  const Instruction& user = *use.user;
  const auto triviality_of = [&](Type type) { return triviality_in(user.function(), type); };
  switch (user.op) {
    case Op::copy_value:
    case Op::ref_element_addr:
    case Op::ref_tail_addr:
    case Op::destroy_value: return Triviality::NonTrivial;
    case Op::store:
      if (use.index != 0) return Triviality::Unknown;
      return user.has("trivial") ? Triviality::Trivial : Triviality::NonTrivial;
    case Op::br: return triviality_of(user.successors().front()->arguments()[use.index]->type);
    case Op::return_: {
      const std::vector<Parameter> results = user.function().signature().direct_results();
      return results.size() == 1 ? triviality_of(results.front().type) : Triviality::Unknown;
    }
    default:
      if (!user.is_apply() || use.index == 0 || !user.callee_type().generic_names.empty()) {
        return Triviality::Unknown;
      }
      return triviality_of(user.parameter_of(use.index).type);
  }
}

/// Gives `value` the ownership unless its type is trivial. If `is_certain`, only a type that is
/// known to be trivial counts; otherwise an unknown type leaves the value in doubt.
void assign(Value* value, Ownership ownership, bool is_certain) {
  value->ownership = ownership;
  value->may_be_trivial = false;
  if (ownership == Ownership::None) return;
  Triviality triviality = triviality_in(value->definition()->function(), value->type);
  if (triviality == Triviality::Unknown && !is_certain) {
    for (const Use use : value->uses()) {
      triviality = revealed_by(use);
      if (triviality != Triviality::Unknown) break;
    }
    // No borrow outlasts its function.
    if (triviality == Triviality::Unknown && ownership == Ownership::Guaranteed &&
        std::ranges::any_of(value->uses(), [](Use use) { return is_function_exit(*use.user); })) {
      triviality = Triviality::Trivial;
    }
    value->may_be_trivial = triviality == Triviality::Unknown;
  }
  if (triviality == Triviality::Trivial) value->ownership = Ownership::None;
}

void infer_forwarded(Instruction& instruction) {
  const OpInfo& op = info(instruction.op);
  Ownership ownership = Ownership::Owned;
  if (op.first_use == OperandUse::Forward) {
    ownership = forwarded_ownership(instruction);
  } else if (!instruction.is(Op::end_apply)) {
    ownership = instruction.forwarding.value_or(instruction.operands().back()->ownership);
  }
  const bool is_certain = op.result == ResultRule::Forward &&
                          std::ranges::any_of(instruction.operands(), [&](const Value* operand) {
                            return operand->ownership == ownership && !operand->may_be_trivial;
                          });
  for (Value* result : instruction.results()) assign(result, ownership, is_certain);
  if (ownership != Ownership::None || !(instruction.is(Op::struct_) || instruction.is(Op::enum_)))
    return;
  // A noncopyable value needs an owner even if it is made of trivial parts.
  Value* result = instruction.result();
  const Declaration* declared =
      instruction.function().module().types.declaration(result->type.name());
  if (!declared || !declared->is_noncopyable || result->type.is_trivial()) return;
  result->ownership = Ownership::Owned;
  result->may_be_trivial = instruction.is(Op::enum_) || !declared->generic_names.empty();
}

void infer_call_ownership(Instruction& call) {
  const FunctionType& callee = call.callee_type();
  const bool is_certain = callee.generic_names.empty();
  if (call.is(Op::apply)) {
    const bool is_owned = std::ranges::any_of(callee.results, [](const Parameter& result) {
      return result.convention == Convention::Owned;
    });
    const bool is_unowned = call.result()->type.triviality() == Triviality::NonTrivial;
    const Ownership otherwise = is_unowned ? Ownership::Unowned : Ownership::None;
    assign(call.result(), is_owned ? Ownership::Owned : otherwise, is_certain);
    return;
  }
  for (size_t index = 0; index < callee.yields.size(); ++index) {
    const Convention convention = callee.yields[index].convention;
    Ownership ownership = Ownership::None;
    if (convention == Convention::Owned) ownership = Ownership::Owned;
    if (convention == Convention::Guaranteed) ownership = Ownership::Guaranteed;
    assign(call.results()[index], ownership, is_certain);
  }
  // The token stands for the coroutine's scope, which `end_apply` or `abort_apply` ends.
  call.results()[callee.yields.size()]->ownership = Ownership::Guaranteed;
}

void infer_special_ownership(Instruction& instruction) {
  Value* result = instruction.results().back();
  switch (instruction.op) {
    case Op::apply:
    case Op::begin_apply: infer_call_ownership(instruction); break;
    case Op::load:
      result->ownership = instruction.has("trivial") ? Ownership::None : Ownership::Owned;
      break;
    case Op::begin_cow_mutation: result->ownership = Ownership::Owned; break;
    case Op::copyable_to_moveonlywrapper:
      result->ownership = instruction.has("owned") ? Ownership::Owned : Ownership::Guaranteed;
      result->may_be_trivial = instruction.operand()->ownership == Ownership::None;
      break;
    case Op::unchecked_ownership_conversion: {
      const std::string_view syntax = instruction.syntax;
      result->ownership =
          find_ownership(syntax.substr(syntax.rfind(' ') + 1)).value_or(Ownership::None);
      break;
    }
    default:
      // A builtin's ownership goes by its name. Only a destroy shows that a result is owned.
      const bool is_destroyed = std::ranges::any_of(
          result->uses(), [](Use use) { return use.user->is(Op::destroy_value); });
      assign(result, Ownership::Owned, true);
      result->may_be_trivial = result->ownership == Ownership::Owned && !is_destroyed;
  }
}

void infer_ownership(Instruction& instruction) {
  Value* result = instruction.result();
  const auto follows_operand = [&](Ownership ownership) {
    // `move_value` and `begin_borrow` also mark the scopes of trivial variables.
    const Value* operand = instruction.operand();
    assign(result, ownership, operand->ownership != Ownership::None && !operand->may_be_trivial);
  };
  switch (info(instruction.op).result) {
    case ResultRule::None: break;
    case ResultRule::Owned:
      if (instruction.is(Op::move_value) || instruction.is(Op::drop_deinit)) {
        follows_operand(Ownership::Owned);
      } else {
        result->ownership = Ownership::Owned;
      }
      break;
    case ResultRule::Guaranteed:
      if (instruction.is(Op::begin_borrow)) {
        follows_operand(Ownership::Guaranteed);
      } else {
        assign(result, Ownership::Guaranteed, true);
      }
      break;
    case ResultRule::Unowned: assign(result, Ownership::Unowned, false); break;
    case ResultRule::Forward:
    case ResultRule::Part: infer_forwarded(instruction); break;
    case ResultRule::Special: infer_special_ownership(instruction); break;
  }
}

/// Older text says only `@guaranteed` of a reborrow. It shows in the `end_borrow` that follows.
void find_unmarked_reborrows(Function& function) {
  std::vector<Value*> ended;
  for (const Instruction* instruction : function.instructions()) {
    if (instruction->is(Op::end_borrow)) ended.push_back(instruction->operand());
  }
  while (!ended.empty()) {
    Value* value = ended.back();
    ended.pop_back();
    if (const Instruction* borrowed = value->defined_by(Op::borrowed)) value = borrowed->operand();
    if (value->is_reborrow || value->ownership != Ownership::Guaranteed || !value->is_phi())
      continue;
    value->is_reborrow = true;
    for (const Block* predecessor : value->block()->predecessors()) {
      ended.push_back(predecessor->terminator()->operand(value->index()));
    }
  }
}

/// A terminator goes on forwarding as its successors say, also after its operand has been replaced
/// by a value without ownership, such as `Optional.none`.
void keep_forwarding(Instruction& terminator) {
  if (info(terminator.op).first_use != OperandUse::Forward ||
      terminator.operand()->ownership != Ownership::None) {
    return;
  }
  for (const Value* argument : forwarded_values({&terminator, 0})) {
    terminator.forwarding = argument->ownership;
  }
}

void learn_from_signature(const FunctionType& signature, TypeTable& types) {
  if (!signature.generic_names.empty()) return;
  for (const auto* list : {&signature.parameters, &signature.results}) {
    for (const auto& [convention, type] : *list) {
      // Swift's own conventions leave only trivial values unowned; those of C leave all.
      const bool is_swift =
          signature.has("@convention(thin)") || signature.has("@convention(method)");
      if (convention == Convention::Unowned && is_swift &&
          type.triviality() == Triviality::Unknown && type.kind() == TypeKind::Nominal) {
        types.learn(type, Triviality::Trivial);
      }
    }
  }
}

}  // namespace

void learn_triviality(Function& function) {
  TypeTable& types = function.module().types;
  learn_from_signature(function.signature(), types);
  if (!function.is_ossa()) return;
  // Text may be wrong, which is the verifier's to say, so it overrules nothing that is known.
  const auto learn = [&](Type type, bool is_trivial) {
    if (!type.is_deduced() && !mentions_hidden_type(type, function)) {
      types.learn(type, is_trivial ? Triviality::Trivial : Triviality::NonTrivial);
    }
  };
  for (const Block* block : function.blocks()) {
    for (const Value* argument : block->arguments()) {
      const bool is_trivial = argument->ownership == Ownership::None;
      if (!is_trivial || block->is_entry()) learn(argument->type, is_trivial);
    }
    for (const Instruction* instruction : *block) {
      if (instruction->is(Op::load) || instruction->is(Op::store)) {
        learn(instruction->operands().back()->type.object(), instruction->has("trivial"));
      } else if (instruction->is(Op::copy_value) || instruction->is(Op::destroy_value)) {
        learn(instruction->operand()->type, false);
      }
    }
  }
}

void infer_types_and_ownership(Function& function) {
  if (function.is_ossa()) find_unmarked_reborrows(function);
  for (Instruction* instruction : function.instructions()) infer_results(*instruction);
}

void infer_results(Instruction& instruction) {
  if (instruction.is_terminator()) keep_forwarding(instruction);
  if (instruction.results().empty()) return;
  infer_types(instruction);
  if (instruction.function().is_ossa()) {
    infer_ownership(instruction);
    return;
  }
  for (Value* result : instruction.results()) assign(result, Ownership::None, true);
}

}  // namespace whittle::sil
