#include "sil/autodiff/editing.h"

#include <stdexcept>

#include <fmt/format.h>

#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/liveness.h"
#include "support/error.h"

namespace whittle::sil::autodiff {
namespace {

/// The shadows of the arguments come first, then the arguments, and in reverse the tape.
std::string sweep_type(std::string_view name) {
  const bool is_differential = name.starts_with("sweep_differential");
  std::string arguments = "@guaranteed _Linearization<A, R>";
  if (!name.starts_with("sweep_gradient"))
    arguments.insert(0, is_differential ? "@in_guaranteed A, " : "@in_guaranteed R, ");
  return fmt::format("<A, R> ({0}, {0}{1}) -> @out {2}", arguments,
                     name.ends_with("_record") ? ", @inout _Tape" : "",
                     is_differential ? "R" : "A");
}

/// The SIL types of WhittleDiff's functions. They must agree with its Swift source.
std::string runtime_type(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {"scale", "(Double, Double) -> Double"},
      {"record", "(Int, Double, Int, Double, @inout _Tape) -> Int"},
      {"clearing_cursor", "() -> @owned _Cursor"},
      {"unspecialized", "() -> Never"},
      {"clear_Tape", "(@inout _Tape) -> ()"},
      {"clear_Linearization", "<A, R> (@inout _Linearization<A, R>) -> ()"},
      {"visit_Double", "(@inout Double, @inout _Cursor) -> ()"},
      {"visit_Float", "(@inout Float, @inout _Cursor) -> ()"},
      {"reshape",
       "<T> (@inout T, @in_guaranteed T, @guaranteed @callee_guaranteed @substituted <τ_0_0> "
       "(@inout τ_0_0, @inout _Cursor) -> () for <T>) -> ()"},
      {"elements", "<S where S : Sequence> (@in_guaranteed S) -> @owned Array<S.Element>"},
      {"count", "<T> (@guaranteed Array<T>) -> Int"},
      {"element", "<T> (@guaranteed Array<T>, Int) -> @out T"},
      {"empty", "<T> (Int) -> @owned Array<T>"},
      {"append", "<T> (@in_guaranteed T, @inout Array<T>) -> ()"},
      {"append_if", "<T> (Bool, @in_guaranteed T, @inout Array<T>) -> ()"},
      {"append_some", "<T> (@in_guaranteed Optional<T>, @inout Array<T>) -> ()"},
      {"append_all", "<S where S : Sequence> (@in_guaranteed S, @inout Array<S.Element>) -> ()"},
      {"custom_value", "<A, R> (@in_guaranteed A, @guaranteed _Custom<A, R>) -> @out R"},
      {"custom_linearize",
       "<A, R> (@in_guaranteed A, @guaranteed _Custom<A, R>) -> @owned _CustomResult<A, R>"},
      {"custom_result", "<A, R> (@guaranteed _CustomResult<A, R>) -> @out R"},
      {"custom_forward", "<A, R> (@in_guaranteed A, @guaranteed _CustomResult<A, R>) -> @out R"},
      {"custom_record",
       "<A, R> (@in_guaranteed A, @guaranteed _CustomResult<A, R>, @inout _Tape) -> @out R"},
      {"custom_call",
       "<A, R> (@in_guaranteed R, @guaranteed @callee_guaranteed @substituted <τ_0_0> (@inout "
       "τ_0_0, @inout _Cursor) -> () for <A>, @guaranteed @callee_guaranteed @substituted <τ_0_0> "
       "(@inout τ_0_0, @inout _Cursor) -> () for <R>, @guaranteed @callee_guaranteed @substituted "
       "<τ_0_0, τ_0_1> (@in_guaranteed τ_0_0, @inout τ_0_1) -> () for <R, A>) -> @owned "
       "_Custom<A, R>"},
      {"as_tangent",
       "<T, V where V : AdditiveArithmetic> (@in_guaranteed T, @guaranteed @callee_guaranteed "
       "@substituted <τ_0_0, τ_0_1> (@inout τ_0_0, @inout τ_0_1, Bool) -> () for <T, V>) -> @out "
       "V"},
      {"attach_Double", "(Double, Double, Double) -> Double"},
      {"attach_Float", "(Float, Float, Float) -> Float"},
      {"bridge_number", "<T> (@inout T, @inout T, Bool) -> ()"},
      {"bridge_numbers",
       "<T where T : Differentiable> (@inout Array<T>, @inout Array<T>.DifferentiableView, Bool) "
       "-> ()"},
      {"bridge_Array",
       "<T where T : Differentiable> (@inout Array<T>, @inout "
       "Array<T.TangentVector>.DifferentiableView, Bool, @guaranteed @callee_guaranteed "
       "@substituted <τ_0_0, τ_0_1> (@inout τ_0_0, @inout τ_0_1, Bool) -> () for <T, "
       "T.TangentVector>) -> ()"},
      {"bridge_Optional",
       "<T where T : Differentiable> (@inout Optional<T>, @inout Optional<T>.TangentVector, Bool, "
       "@guaranteed @callee_guaranteed @substituted <τ_0_0, τ_0_1> (@inout τ_0_0, @inout τ_0_1, "
       "Bool) -> () for <T, T.TangentVector>) -> ()"},
  };
  for (const auto& [known, type] : kTypes) {
    if (known == name) return std::string(type);
  }
  if (name.starts_with("sweep_")) return sweep_type(name);
  if (name.starts_with("rule_") || name.starts_with("curvature_")) {
    return "(Double, Double, Double, Double) -> (Double, Double, Double)";
  }
  if (name.starts_with("select_")) {
    return fmt::format(
        "<S where S : Sequence, S.Element : Comparable> (@in_guaranteed S, @in_guaranteed S) -> "
        "{}<S.Element>",
        name == "select_sorted" ? "@owned Array" : "@out Optional");
  }
  if (name.starts_with("visit_")) {
    return fmt::format(
        "<T> (@inout {}<T>, @inout _Cursor, @guaranteed @callee_guaranteed @substituted <τ_0_0> "
        "(@inout τ_0_0, @inout _Cursor) -> () for <T>) -> ()",
        name.substr(name.find('_') + 1));
  }
  throw std::logic_error(fmt::format("WhittleDiff has no function {}", name));
}

std::string_view prefix(Convention convention) {
  switch (convention) {
    case Convention::Unowned: return "";
    case Convention::Owned: return "@owned ";
    case Convention::Guaranteed: return "@guaranteed ";
    case Convention::In: return "@in ";
    case Convention::InGuaranteed: return "@in_guaranteed ";
    case Convention::Inout: return "@inout ";
    case Convention::InoutAliasable: return "@inout_aliasable ";
    case Convention::Out: return "@out ";
    default: throw std::logic_error("only generic functions take packs");
  }
}

std::vector<std::string> spell(const std::vector<Parameter>& parameters) {
  std::vector<std::string> items;
  items.reserve(parameters.size());
  for (const Parameter& item : parameters) {
    items.push_back(fmt::format("{}{}", prefix(item.convention), item.type.text()));
  }
  return items;
}

Values with_callee(Builder& builder, const Function& callee, const Values& arguments) {
  Values operands = {builder.function_ref(callee)};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return operands;
}

std::string_view unless_trivial(std::string_view qualifier, const Value* address) {
  return address->type.object().is_trivial() ? "trivial" : qualifier;
}

}  // namespace

void fail(const SourceLocation& place, std::string_view message) {
  throw Error(fmt::format("{}: {}", place.to_string(), message));
}

bool is_library(const Function& function) {
  if (function.linkage.ends_with("_external")) return true;
  if (function.linkage != "shared") {
    return function.linkage.empty() && !function.has_body() && function.opaque_reason.empty();
  }
  // Shared functions are thunks, or copies of what a library emits into its clients.
  return !function.has("thunk") && !function.has("reabstraction_thunk");
}

bool is_ordinary(const Function& function) {
  const FunctionType& signature = function.signature();
  return function.is_ossa() && function.opaque_reason.empty() && signature.generic_names.empty() &&
         !signature.has("@async") && !signature.has("@yield_once") &&
         !signature.has("@yield_once_2");
}

Function* declare(Module& module, std::string_view stem, const FunctionType& signature) {
  std::vector<std::string> results = spell(signature.results);
  if (signature.error) {
    results.push_back(fmt::format("@error{} {}",
                                  is_indirect(signature.error->convention) ? "_indirect" : "",
                                  signature.error->type.text()));
  }
  const Type type = module.types.get(fmt::format("@convention(thin) ({}) -> ({})",
                                                 fmt::join(spell(signature.parameters), ", "),
                                                 fmt::join(results, ", ")));
  return declare(module, stem, type);
}

Function* declare(Module& module, std::string_view stem, Type type) {
  // The number makes a clash, and so a search for an unused name, rare.
  const std::string name = fmt::format("whittle{}_{}", module.items.size(), stem);
  Function* function = module.add_function(module.unused_name(name), type);
  function->linkage = "private";
  function->attributes = {"ossa"};
  return function;
}

Values begin_body(Function& function) {
  Block* entry = function.add_block();
  for (const auto& [convention, type] : function.signature().arguments) {
    Ownership ownership = Ownership::None;
    if (convention == Convention::Owned) ownership = Ownership::Owned;
    if (convention == Convention::Guaranteed) ownership = Ownership::Guaranteed;
    entry->add_argument(is_indirect(convention) ? type.address() : type, ownership);
  }
  return {entry->arguments().begin(), entry->arguments().end()};
}

void return_nothing(Builder& builder) { builder.emit("return %0", {builder.tuple({})}); }

Value* call_runtime(Builder& builder, std::string_view name, const Values& arguments,
                    const std::vector<Type>& substitutions) {
  Module& module = builder.block()->function().module();
  const std::string symbol = fmt::format("whittle_{}", name);
  const Function* callee = module.find_function(symbol);
  if (!callee) {
    callee =
        module.add_function(symbol, module.types.get("@convention(thin) " + runtime_type(name)));
  }
  return call(builder, *callee, arguments, substitutions);
}

Value* call(Builder& builder, const Function& callee, const Values& arguments,
            const std::vector<Type>& substitutions) {
  std::string list;
  for (const Type type : substitutions) list.append(list.empty() ? "<" : ", ").append(type.text());
  if (!list.empty()) list += '>';
  return builder.value(
      fmt::format("apply {}%0{}({}) : ${}", callee.signature().error ? "[nothrow] " : "", list,
                  Builder::operand_list(arguments.size(), 1), callee.type.text()),
      with_callee(builder, callee, arguments));
}

Instruction* call_like(Builder& builder, const Instruction& model, const Function& callee,
                       const Values& arguments, const std::vector<Block*>& successors) {
  if (model.is(Op::apply)) return call(builder, callee, arguments)->definition();
  return builder.emit(fmt::format("try_apply %0({}) : ${}, normal bb0, error bb1",
                                  Builder::operand_list(arguments.size(), 1), callee.type.text()),
                      with_callee(builder, callee, arguments), successors);
}

Value* make_closure(Builder& builder, const Function& function, const Values& captures,
                    std::string_view type, bool is_on_stack) {
  std::string_view thin = function.type.text();
  if (captures.empty() && !is_on_stack && consume(thin, "@convention(thin)")) {
    // Unlike a `partial_apply`, this allocates nothing.
    Value* thick =
        builder.value(fmt::format("thin_to_thick_function %0 to $@callee_guaranteed {}", thin),
                      {builder.function_ref(function)});
    return builder.copy_value(
        builder.value(fmt::format("convert_function %0 to ${}", type), {thick}));
  }
  Values copies;
  for (Value* capture : captures) copies.push_back(is_on_stack ? capture : take(builder, capture));
  const Values operands = with_callee(builder, function, copies);
  Value* closure =
      builder.value(fmt::format("partial_apply [callee_guaranteed] {}%0({}) : ${}",
                                is_on_stack ? "[on_stack] " : "",
                                Builder::operand_list(copies.size(), 1), function.type.text()),
                    operands);
  return builder.value(fmt::format("convert_function %0 to ${}", type), {closure});
}

Value* take(Builder& builder, Value* value) {
  return value->ownership == Ownership::None ? value : builder.copy_value(value);
}

Value* allocate(Builder& builder, Type type) {
  return builder.value(fmt::format("alloc_stack ${}", type.object().text()));
}

void deallocate(Builder& builder, Value* slot) { builder.emit("dealloc_stack %0", {slot}); }

void destroy_at(Builder& builder, Value* address) {
  if (!address->type.object().is_trivial()) builder.emit("destroy_addr %0", {address});
}

Value* load(Builder& builder, std::string_view qualifier, Value* address) {
  return builder.value(fmt::format("load [{}] %0", unless_trivial(qualifier, address)), {address});
}

void initialize(Builder& builder, Value* address, Value* value) {
  builder.emit(fmt::format("store %0 to [{}] %1", unless_trivial("init", address)),
               {take(builder, value), address});
}

Value* Temporaries::keep(Value* value) {
  if (value->ownership == Ownership::Owned) owned_.push_back(value);
  return value;
}

void Temporaries::destroy_after_last_uses() {
  if (owned_.empty()) return;
  Liveness liveness(owned_.front()->block()->function());
  for (Value* value : owned_) {
    liveness.reset(value);
    liveness.add(value->uses());
    liveness.add(find_dependents(value).uses);
    for (Instruction* place : liveness.boundary()) {
      while (place->is(Op::borrowed)) place = place->next();
      Builder::before(place).destroy_value(value);
    }
  }
  owned_.clear();
}

BodyCopy::BodyCopy(Function& source, Function& target, const Values& arguments)
    : target_(target),
      values_(source.value_id_limit()),
      blocks_(source.block_id_limit()),
      instructions_(source.instruction_id_limit()) {
  for (const Block* block : source.control_flow().reverse_postorder()) {
    blocks_[block->id] = block->is_entry() ? target.entry() : target.add_block();
    for (const Value* argument : block->arguments()) {
      Value*& copy = values_[argument->id];
      if (block->is_entry()) {
        copy = arguments[argument->index()];
        continue;
      }
      copy = blocks_[block->id]->add_argument(argument->type, argument->ownership);
      copy->is_reborrow = argument->is_reborrow;
    }
  }
  for (const Instruction* instruction : source.instructions()) {
    if (instruction->is(Op::debug_value)) continue;
    Values operands;
    for (const Value* operand : instruction->operands()) operands.push_back((*this)[operand]);
    std::vector<Block*> successors;
    for (const Block* successor : instruction->successors()) {
      successors.push_back((*this)[successor]);
    }
    Instruction* copy =
        Builder::at_end((*this)[instruction->block()]).clone(*instruction, operands, successors);
    // Without one of its own, the copy has been given the location of its neighbour.
    copy->debug_suffix = instruction->debug_suffix;
    instructions_[instruction->id] = copy;
    for (const Value* result : instruction->results()) {
      values_[result->id] = copy->results()[result->index()];
    }
  }
}

void BodyCopy::replace(const Value* original, Value* replacement) {
  values_[original->id]->replace_all_uses_with(replacement);
  values_[original->id] = replacement;
}

Value* BodyCopy::operator[](const Value* value) const {
  return value->is_undef() ? target_.undef(value->type) : values_[value->id];
}

}  // namespace whittle::sil::autodiff
