#include "sil/autodiff/instances.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/autodiff/no_derivative.h"
#include "sil/autodiff/primitives.h"
#include "sil/autodiff/substitution.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"
#include "sil/opt/devirtualize.h"
#include "sil/ownership/inference.h"

namespace whittle::sil::autodiff {
namespace {

/// These end a recursion that calls itself with ever larger types.
constexpr size_t kMaxTypesLength = 2048;
constexpr size_t kMaxInstances = 128;
/// A witness calls the type's accessor, which may call another.
constexpr size_t kMaxAccessorDepth = 4;

/// Library functions that are differentiated through their bodies, which swiftc shows.
constexpr std::string_view kShownFunctions[] = {"SIMD<>.sum()",
                                                "SIMD<>.min()",
                                                "SIMD<>.max()",
                                                "SIMD<>.clamp(lowerBound:upperBound:)",
                                                "SIMD<>.clamped(lowerBound:upperBound:)",
                                                "pointwiseMin<A>(_:_:)",
                                                "pointwiseMax<A>(_:_:)"};

bool may_copy(const Function& function) {
  if (!function.has_body() || !function.is_ossa() || has_no_derivative(function)) return false;
  if (!is_library(function)) return true;
  if (is_standard(function)) return std::ranges::count(kShownFunctions, function.display_name) > 0;
  // The closures that the operators return.
  return function.display_name.starts_with("closure #") &&
         defining_module(function.name) == "WhittleDiff";
}

/// An instance of a witness is an ordinary function: it needs no witness table.
std::string without_generic_signature(std::string_view type) {
  std::string text;
  while (type.starts_with('@')) {
    const std::string_view attribute = take_attribute(type);
    text.append(mentions(attribute, "witness_method") ? "@convention(method)" : attribute) += ' ';
  }
  while (type.starts_with('<')) take_group(type);
  // In parentheses, the pattern of a returned closure cannot be taken for the function's own.
  const size_t results = find_outside(type, "-> ") + 3;
  if (type.starts_with('@') || type[results] == '(') return text.append(type);
  return fmt::format("{}{}({})", text, type.substr(0, results), type.substr(results));
}

/// Whether the instruction's syntax spells a declared type, with generic parameters of its own.
bool names_method(const Instruction& instruction) {
  return info(instruction.op).name.ends_with("_method");
}

/// Whether the function has text that no substitution can mend.
bool is_bound_to_parameters(Function& generic) {
  const auto has_pack = [](Type type) {
    return type.text().find("@pack_") != npos || type.text().find("Pack{") != npos ||
           type.text().find("@dynamic_self") != npos;
  };
  // The pattern of a key path names its own parameters with τ, as thunks do.
  const bool has_canonical_names = generic.signature().generic_names.front().starts_with("τ");
  return has_pack(generic.type) || mentions(generic.type.text(), "each") ||
         std::ranges::any_of(generic.instructions(), [&](const Instruction* instruction) {
           return std::ranges::any_of(instruction->types, has_pack) ||
                  instruction->is(Op::type_value) ||
                  (has_canonical_names && instruction->is(Op::keypath));
         });
}

void erase_if_unused(Instruction* instruction) {
  if (instruction->result()->uses().empty()) instruction->erase();
}

}  // namespace

void Instances::make_calls_concrete(Function& function) {
  for (Instruction* call : function.instructions()) {
    if (call->is_erased() || !call->is_apply()) continue;
    make_concrete(*call);
    if (call->is(Op::begin_apply)) {
      inline_projection(*call);
    } else if (call->direct_callee() && is_standard(*call->direct_callee())) {
      expand_compound_assignment(*call);
    }
  }
}

std::optional<GenericCall> Instances::find_target(const Instruction& call) const {
  const std::vector<Type> types = call.substitutions();
  if (types.empty()) return std::nullopt;
  if (Function* callee = call.direct_callee()) return GenericCall{callee, types};
  const Instruction* method = call.callee()->defined_by(Op::witness_method);
  if (!method) return std::nullopt;
  return fields_.conformances().find_witness(method->member(), declared_type_of(*method), types);
}

void Instances::make_concrete(Instruction& call) {
  if (!call.is_apply() || is_generic(call.function()) || pullbacks_.awaits_stub(call)) return;
  const std::optional<GenericCall> target = find_target(call);
  const Function* instance = target ? instantiate(*target) : nullptr;
  if (!instance) return;
  std::string_view rest = trim(call.syntax.substr(1));
  take_group(rest);
  call.syntax = module_.save(char{kOperandHole} + std::string(rest));
  call.types.back() = instance->type;
  Instruction* reference = call.callee()->definition();
  call.set_operand(0, Builder::before(&call).function_ref(*instance));
  erase_if_unused(reference);
}

Function* Instances::instantiate(const GenericCall& call) {
  Function& generic = *call.function;
  if (!may_copy(generic)) return nullptr;
  if (!is_generic(generic)) return &generic;
  std::string key;
  for (const Type type : call.types) key.append(type.text()) += ';';
  const bool is_plain = key.size() <= kMaxTypesLength && key.find('@') == npos &&
                        key.find("->") == npos && !mentions(key, "Type");
  std::map<std::string, Function*>& instances = instances_[&generic];
  const auto [entry, is_new] = instances.try_emplace(key);
  if (!is_new || !is_plain || instances.size() > kMaxInstances || is_bound_to_parameters(generic))
    return entry->second;

  const Substitution concrete(fields_.conformances(), generic.signature().generic_names,
                              call.types);
  const Type type = concrete(module_.types.get(without_generic_signature(generic.type.text())));
  if (!type) return nullptr;
  Function* instance = declare(module_, "instance", type);
  const BodyCopy body(generic, *instance, begin_body(*instance));
  if (!substitute_types(*instance, call)) {
    module_.remove_function(instance);
    return nullptr;
  }
  fields_.read(*instance);
  for (const Value* value : instance->values()) fields_.learn_triviality_of(value->type);
  infer_types_and_ownership(*instance);
  devirtualize(*instance);
  return entry->second = instance;
}

bool Instances::substitute_types(Function& instance, const GenericCall& call) {
  const Substitution concrete(fields_.conformances(), call.function->signature().generic_names,
                              call.types);
  for (Value* value : instance.values()) {
    if (value->is_function_argument()) continue;
    value->type = concrete(value->type);
    if (!value->type && value->type_is_exact) return false;
  }
  for (Instruction* instruction : instance.instructions()) {
    for (Type& type : instruction->types) type = concrete(type);
    if (std::ranges::count(instruction->types, Type()) > 0) return false;
    for (size_t index = 0; index < instruction->operands().size(); ++index) {
      if (!instruction->operand(index)->is_undef()) continue;
      const Type type = concrete(instruction->operand(index)->type);
      if (!type) return false;
      instruction->set_operand(index, instance.undef(type));
    }
    if (names_method(*instruction)) continue;
    const std::optional<std::string> syntax = concrete(instruction->syntax);
    if (!syntax) return false;
    if (*syntax != instruction->syntax) instruction->syntax = module_.save(*syntax);
  }
  return true;
}

/// The library's `+=` and `-=` for an AdditiveArithmetic type of the user's call its `+` and `-`.
void Instances::expand_compound_assignment(Instruction& call) {
  std::string_view name = call.direct_callee()->display_name;
  if (!call.is(Op::apply) || !consume(name, "static AdditiveArithmetic.") ||
      !name.ends_with("= infix(_:_:)")) {
    return;
  }
  const Type type = call.substitutions().front();
  const auto target = fields_.conformances().find_witness(
      fmt::format("AdditiveArithmetic.\"{}\"", name.front()), {}, {type});
  const Function* witness = target ? instantiate(*target) : nullptr;
  if (!witness) return;

  Builder builder = Builder::before(&call);
  Values arguments = {allocate(builder, type)};
  arguments.insert(arguments.end(), call.arguments().begin(), call.arguments().end());
  call.result()->replace_all_uses_with(autodiff::call(builder, *witness, arguments));
  builder.emit("copy_addr [take] %0 to %1", {arguments[0], arguments[1]});
  deallocate(builder, arguments[0]);
  call.erase();
}

std::optional<std::vector<std::string_view>> Instances::projection_of(Function& accessor,
                                                                      size_t depth) {
  constexpr Op kHarmless[] = {Op::begin_access, Op::end_access,  Op::struct_element_addr,
                              Op::function_ref, Op::end_apply,   Op::abort_apply,
                              Op::tuple,        Op::debug_value, Op::debug_step,
                              Op::return_,      Op::unwind};
  if (is_library(accessor) || !accessor.has_body() || is_generic(accessor) ||
      accessor.signature().arguments.size() != 1 || depth > kMaxAccessorDepth) {
    return std::nullopt;
  }
  const Instruction* yield = nullptr;
  std::map<const Instruction*, std::vector<std::string_view>> inner_paths;
  for (Instruction* instruction : accessor.instructions()) {
    if (instruction->is(Op::begin_apply)) {
      make_concrete(*instruction);
      Function* inner = instruction->direct_callee();
      const auto path = inner ? projection_of(*inner, depth + 1) : std::nullopt;
      if (!path) return std::nullopt;
      inner_paths[instruction] = *path;
    } else if (instruction->is(Op::yield) && instruction->operands().size() == 1) {
      yield = instruction;
    } else if (std::ranges::count(kHarmless, instruction->op) == 0) {
      return std::nullopt;
    }
  }
  if (!yield || !yield->operand()->type.is_address()) return std::nullopt;
  std::vector<std::string_view> path;
  for (const Instruction* step = yield->operand()->definition(); step;
       step = step->operands().back()->definition()) {
    if (step->is(Op::struct_element_addr)) path.insert(path.begin(), step->member());
    path.insert(path.begin(), inner_paths[step].begin(), inner_paths[step].end());
  }
  return path;
}

/// Generic code changes a property through its accessor, even where the property is stored.
void Instances::inline_projection(Instruction& access) {
  Function* accessor = access.direct_callee();
  const auto path = accessor ? projection_of(*accessor, 0) : std::nullopt;
  if (!path || path->empty() || access.results().size() != 2) return;
  Builder builder = Builder::before(&access);
  Value* address = access.arguments().front();
  for (const std::string_view member : *path)
    address = builder.value(fmt::format("struct_element_addr %0, #{}", member), {address});
  address->type = access.result()->type;
  address->type_is_exact = access.result()->type_is_exact;
  access.result()->replace_all_uses_with(address);
  for (const Use end : std::vector(access.results().back()->uses())) {
    if (Value* nothing = end.user->result())
      nothing->replace_all_uses_with(Builder::before(end.user).tuple({}));
    end.user->erase();
  }
  Instruction* reference = access.callee()->definition();
  access.erase();
  erase_if_unused(reference);
}

}  // namespace whittle::sil::autodiff
