#include "sil/opt/devirtualize.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/ir/module.h"
#include "sil/ir/scan.h"
#include "sil/ir/type_agreement.h"
#include "sil/opt/inliner.h"
#include "sil/opt/lifetime_extender.h"
#include "sil/opt/release_timing.h"
#include "sil/text/builder.h"
#include "sil/text/instruction_syntax.h"

namespace whittle::sil {
namespace {

/// `Outer.C` for `Outer.C.run!getter`.
std::string_view owner_of(std::string_view member) {
  member = member.substr(0, std::min(member.find('!'), member.find('"')));
  return member.substr(0, member.rfind('.'));
}

Function* look_up(const Module& module, const MethodTable& table, std::string_view member) {
  const auto entry = table.find(member);
  return entry == table.end() ? nullptr : module.find_function(entry->second);
}

/// The class that `object` was allocated as, or the unknown type.
Type exact_class(Value* object) {
  object = underlying_value(object);
  while (object->defined_by(Op::upcast) || object->defined_by(Op::end_init_let_ref)) {
    object = underlying_value(object->definition()->operand());
  }
  return object->defined_by(Op::alloc_ref) ? object->type : Type();
}

Function* method_of_exact_class(const Module& module, Type type, std::string_view member) {
  if (!type.elements().empty() || module.vtables.count(type.name()) != 1) return nullptr;
  return look_up(module, module.vtables.find(type.name())->second, member);
}

/// Whether two signatures agree but for the class of a guaranteed `self`.
bool differs_only_in_self(const FunctionType& first, const FunctionType& second) {
  const auto same = [](const Parameter& a, const Parameter& b) {
    return a.convention == b.convention && a.type == b.type;
  };
  const size_t count = first.arguments.size();
  return count > 0 && count == second.arguments.size() && first.generic_names.empty() &&
         second.generic_names.empty() && first.attributes == second.attributes &&
         first.arguments.back().convention == Convention::Guaranteed &&
         second.arguments.back().convention == Convention::Guaranteed &&
         can_be_spelled(second.arguments.back().type) &&
         first.error.has_value() == second.error.has_value() &&
         (!first.error || same(*first.error, *second.error)) &&
         std::ranges::equal(first.results, second.results, same) &&
         std::equal(first.arguments.begin(), first.arguments.end() - 1, second.arguments.begin(),
                    same);
}

/// The `apply` and `try_apply` instructions that call `method`.
std::vector<Instruction*> calls_of(const Instruction& method) {
  std::vector<Instruction*> calls;
  for (const Use use : method.result()->uses()) {
    if (use.index == 0 && (use.user->is(Op::apply) || use.user->is(Op::try_apply)))
      calls.push_back(use.user);
  }
  return calls;
}

void call_directly(Instruction& call, const Function& target) {
  call.set_operand(0, Builder::before(&call).function_ref(target));
  call.types.back() = target.type;
}

void call_override(Instruction& call, const Function& target, LifetimeExtender& extender) {
  Builder builder = Builder::before(&call);
  Value* scope = builder.begin_borrow(call.arguments().back());
  const Type subclass = target.signature().arguments.back().type;
  call.set_operand(
      call.operands().size() - 1,
      builder.value(fmt::format("unchecked_ref_cast %0 to ${}", subclass.text()), {scope}));
  call_directly(call, target);
  extender.close_scope(scope);
}

void devirtualize_class_method(Instruction& method, LifetimeExtender& extender) {
  const Function& caller = method.function();
  const Module& module = caller.module();
  const Function* sole = method_without_overrides(module, method.member());
  const Function* target =
      sole ? sole : method_of_exact_class(module, exact_class(method.operand()), method.member());
  if (!target || !may_reference(caller, *target)) return;
  // The class that introduces a method implements it with the method's own type.
  if (sole ? may_be_same(target->type, method.types.back(), caller)
           : target->type == method.types.back()) {
    const std::string text =
        fmt::format("function_ref @{} : ${}", target->name, method.types.back().text());
    method.result()->replace_all_uses_with(Builder::before(&method).value(text));
    method.erase();
    return;
  }
  for (Instruction* call : calls_of(method)) {
    if (differs_only_in_self(call->callee_type(), target->signature()))
      call_override(*call, *target, extender);
  }
}

void devirtualize_witness_method(const Instruction& method) {
  Module& module = method.function().module();
  const auto table =
      module.witness_tables.find({method.types.front().text(), owner_of(method.member())});
  const Declaration* declared = module.types.declaration(method.types.front().text());
  if (table == module.witness_tables.end() || !declared) return;
  // A generic parameter may have the name of a declared type.
  if (std::ranges::count(method.function().signature().generic_names, declared->name) > 0) return;
  const Function* target = look_up(module, table->second, method.member());
  if (!target || !target->signature().generic_names.empty() ||
      !may_reference(method.function(), *target) ||
      find_outside(target->type.text(), "@substituted") != npos) {
    return;
  }
  for (Instruction* call : calls_of(method)) {
    if (!may_be_same(call->types.back(), target->type, method.function())) continue;
    std::string_view after_callee = trim(call->syntax.substr(1));
    if (after_callee.starts_with('<')) take_group(after_callee);
    call->syntax = module.save(char{kOperandHole} + std::string(after_callee));
    call_directly(*call, *target);
  }
}

}  // namespace

Function* method_without_overrides(const Module& module, std::string_view member) {
  if (!module.has_all_subclasses) return nullptr;
  const Declaration* owner = module.types.declaration(owner_of(member));
  if (!owner || std::ranges::any_of(module.vtables, [&](const auto& entry) {
        const Declaration* other = module.types.declaration(entry.first);
        return other && other->is_open && entry.second.contains(member);
      })) {
    return nullptr;
  }
  Function* only = nullptr;
  for (const auto& [name, table] : module.vtables) {
    if (!table.contains(member)) continue;
    Function* method = look_up(module, table, member);
    if (!method || (only && method != only)) return nullptr;
    only = method;
  }
  return owner->is_open ? nullptr : only;
}

void devirtualize(Function& function) {
  LifetimeExtender extender(function);
  for (Instruction* instruction : function.instructions()) {
    if (instruction->is_erased()) continue;
    if (instruction->is(Op::class_method)) devirtualize_class_method(*instruction, extender);
    if (instruction->is(Op::witness_method)) devirtualize_witness_method(*instruction);
  }
}

}  // namespace whittle::sil
