#include "sil/autodiff/instances.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/autodiff/primitives.h"
#include "sil/ir/scan.h"
#include "sil/opt/devirtualize.h"
#include "sil/ownership/inference.h"

namespace whittle::sil::autodiff {
namespace {

/// Ends a recursion that calls itself with ever larger types.
constexpr size_t kMaxTypesLength = 256;

using Names = std::span<const std::string_view>;

/// Whether the text stays valid, and shows its numbers, once the names are replaced.
bool can_substitute(std::string_view text, Names names) {
  for (const std::string_view bound : {"@opened", "@dynamic_self", "@pack_", "Pack{"}) {
    if (text.find(bound) != npos) return false;
  }
  // Only swiftc can tell what a member such as `T.Element` is. Those of literals are constants.
  for (size_t dot = text.find('.'); dot != npos; dot = text.find('.', dot + 1)) {
    size_t start = dot;
    while (start > 0 && is_name_char(text[start - 1])) --start;
    const std::string_view member = name_at(text, dot + 1);
    if (std::ranges::count(names, text.substr(start, dot - start)) > 0 && member != "Type" &&
        member != "IntegerLiteralType" && member != "FloatLiteralType") {
      return false;
    }
  }
  return true;
}

bool has_substitutions(const Instruction& instruction) {
  return instruction.is_apply() || instruction.is(Op::builtin);
}

bool can_substitute(const Instruction& instruction, Names names) {
  const auto fits = [&](Type type) { return can_substitute(type.text(), names); };
  if (instruction.is(Op::keypath) || !std::ranges::all_of(instruction.types, fits) ||
      !std::ranges::all_of(instruction.operands(), fits, &Value::type)) {
    return false;
  }
  if (has_substitutions(instruction)) return can_substitute(instruction.syntax, names);
  // A method's declared type has generic parameters of its own.
  return instruction.is(Op::witness_method) || instruction.is(Op::debug_value) ||
         instruction.is(Op::string_literal) ||
         std::ranges::none_of(names, [&](auto name) { return mentions(instruction.syntax, name); });
}

bool can_instantiate(Function& generic) {
  const FunctionType& signature = generic.signature();
  const Names names = signature.generic_names;
  // References to other generic functions name their parameters with τ.
  return generic.has_body() && generic.is_ossa() && !signature.has("@async") &&
         signature.yields.empty() && !mentions(generic.type.text(), "witness_method") &&
         !names.front().starts_with("τ") && can_substitute(generic.type.text(), names) &&
         std::ranges::all_of(generic.instructions(),
                             [&](const Instruction* each) { return can_substitute(*each, names); });
}

std::string without_generic_signature(std::string_view type) {
  std::string text;
  while (type.starts_with('@')) text.append(take_attribute(type)) += ' ';
  while (type.starts_with('<')) take_group(type);
  return text.append(type);
}

}  // namespace

void Instances::make_calls_concrete(Function& function) {
  for (Instruction* call : function.instructions()) {
    Function* callee = call->is_apply() ? call->direct_callee() : nullptr;
    if (!callee || callee->signature().generic_names.empty()) continue;
    if (is_library(*callee)) {
      if (is_standard(*callee)) expand_compound_assignment(*call);
    } else if (const Function* instance = instantiate(*callee, call->substitutions())) {
      std::string_view rest = trim(call->syntax.substr(1));
      take_group(rest);
      call->syntax = module_.save(char{kOperandHole} + std::string(rest));
      call->types.back() = instance->type;
      call->set_operand(0, Builder::before(call).function_ref(*instance));
    }
  }
}

Function* Instances::instantiate(Function& generic, const std::vector<Type>& types) {
  std::string key;
  for (const Type type : types) key.append(type.text()) += ';';
  const bool is_plain = key.size() <= kMaxTypesLength && key.find('@') == npos &&
                        key.find("->") == npos && !mentions(key, "Type");
  const auto [entry, is_new] = instances_.try_emplace({&generic, key});
  if (!is_new || !is_plain || !can_instantiate(generic)) return entry->second;

  const auto concrete = [&](std::string_view text) {
    return module_.types.substitute(module_.types.get(text), generic.signature().generic_names,
                                    types);
  };
  Function* instance =
      declare(module_, "instance", concrete(without_generic_signature(generic.type.text())));
  const BodyCopy body(generic, *instance, begin_body(*instance));
  for (Value* value : instance->values()) {
    if (!value->is_function_argument()) value->type = concrete(value->type.text());
  }
  for (Instruction* instruction : instance->instructions()) {
    for (Type& type : instruction->types) type = concrete(type.text());
    if (has_substitutions(*instruction)) instruction->syntax = concrete(instruction->syntax).text();
  }
  infer_types_and_ownership(*instance);
  devirtualize(*instance);
  return entry->second = instance;
}

/// The library's `+=` and `-=` for an AdditiveArithmetic type of the user's call its `+` and `-`.
void Instances::expand_compound_assignment(Instruction& call) {
  std::string_view name = call.direct_callee()->display_name;
  if (!call.is(Op::apply) || !consume(name, "static AdditiveArithmetic.") ||
      !name.ends_with("= infix(_:_:)")) {
    return;
  }
  const Type type = call.substitutions().front();
  const auto table = module_.witness_tables.find({type.text(), "AdditiveArithmetic"});
  if (table == module_.witness_tables.end()) return;
  const auto entry = table->second.find(fmt::format("AdditiveArithmetic.\"{}\"", name.front()));
  const Function* witness =
      entry == table->second.end() ? nullptr : module_.find_function(entry->second);
  if (!witness || !witness->signature().generic_names.empty()) return;

  Builder builder = Builder::before(&call);
  Values arguments = {allocate(builder, type)};
  arguments.insert(arguments.end(), call.arguments().begin(), call.arguments().end());
  call.result()->replace_all_uses_with(autodiff::call(builder, *witness, arguments));
  builder.emit("copy_addr [take] %0 to %1", {arguments[0], arguments[1]});
  deallocate(builder, arguments[0]);
  call.erase();
}

}  // namespace whittle::sil::autodiff
