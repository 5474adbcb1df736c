#include "sil/autodiff/closures.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sil/autodiff/folds.h"
#include "sil/autodiff/leaves.h"
#include "sil/autodiff/nesting.h"
#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/opt/inliner.h"
#include "sil/text/parser.h"

namespace whittle::sil::autodiff {
namespace {

/// How deep closures may wrap closures. A recursion that wraps one at each level never ends.
constexpr size_t kMaxNesting = 32;
/// How long a chain of functions that return a closure is followed.
constexpr size_t kMaxMakerDepth = 4;

Value* strip_conversions(Value* value) {
  constexpr Op kConversions[] = {Op::copy_value,       Op::move_value,
                                 Op::begin_borrow,     Op::mark_dependence,
                                 Op::convert_function, Op::convert_escape_to_noescape,
                                 Op::begin_access,     Op::thin_to_thick_function};
  while (value->definition() && std::ranges::count(kConversions, value->definition()->op) > 0) {
    value = value->definition()->operand();
  }
  return value;
}

void append(Values& values, const Values& more) {
  values.insert(values.end(), more.begin(), more.end());
}

/// A conversion of a function may change more than its spelling: it may add an error, say.
bool fits(const FunctionType& call, const Closure& closure) {
  const FunctionType& callee = closure.function->signature();
  const auto same = [](const Parameter& left, const Parameter& right) {
    return left.convention == right.convention && left.type == right.type;
  };
  return call.error.has_value() == callee.error.has_value() && !call.has("@async") &&
         call.arguments.size() + closure.captures.size() == callee.arguments.size() &&
         std::ranges::equal(call.results, callee.results, same) &&
         std::equal(call.arguments.begin(), call.arguments.end(), callee.arguments.begin(), same);
}

/// Makes a guaranteed closure, and lists the values whose lifetimes must end at the exits.
Value* rebuild(Builder& builder, const Closure& closure, Type type, Values& scopes) {
  std::string_view escaping = type.text();
  const bool is_noescape = consume(escaping, "@noescape");
  scopes.push_back(make_closure(builder, *closure.function, closure.captures, escaping));
  if (is_noescape) {
    scopes.push_back(builder.value(fmt::format("convert_escape_to_noescape %0 to ${}", type.text()),
                                   {scopes.back()}));
  }
  return scopes.emplace_back(builder.begin_borrow(scopes.back()));
}

void end_at_exits(Function& function, const Values& scopes) {
  for (const Block* block : function.blocks()) {
    if (!is_function_exit(*block->terminator())) continue;
    Builder builder = Builder::before(block->terminator());
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
      builder.emit((*scope)->defined_by(Op::begin_borrow) ? "end_borrow %0" : "destroy_value %0",
                   {*scope});
    }
  }
}

/// swiftc calls a `rethrows` function with `try_apply` even where it cannot throw.
bool cannot_throw(const Instruction& call) {
  if (call.is(Op::apply)) return true;
  const Block* handler = call.successors().back();
  for (const Instruction* instruction : *handler) {
    if (instruction->is_apply() || instruction->is(Op::builtin)) return false;
  }
  return handler->terminator()->is(Op::unreachable);
}

/// The function in `sil_global @global … = { function_ref @function …`, or null.
Function* static_closure(const Module& module, std::string_view global) {
  constexpr std::string_view kReference = "= function_ref @";
  for (const Module::Item& item : module.items) {
    const size_t start = item.function ? npos : item.text.find(fmt::format("@{} : $", global));
    if (start == npos) continue;
    const std::string_view text = item.text.substr(start, item.text.find("\n}", start) - start);
    const size_t at = text.find(kReference);
    if (at == npos || text[text.find('\n') - 1] != '{' ||
        !mentions(text, "thin_to_thick_function")) {
      return nullptr;
    }
    return module.find_function(name_at(text, at + kReference.size()));
  }
  return nullptr;
}

/// The stores that initialize a global `let`. Top-level code may have one in each branch.
std::vector<Instruction*> find_initializations(const Module& module, std::string_view global) {
  std::vector<Instruction*> stores;
  for (Function* function : module.functions()) {
    if (!function->has_body() ||
        !(function->name == "main" || function->has("global_init_once_fn"))) {
      continue;
    }
    for (Instruction* store : function->instructions()) {
      if (store->is(Op::store) && global_at(store->destination()) == global)
        stores.push_back(store);
    }
  }
  return stores;
}

/// For the closure behind `map(\.a.b)`, a function that reads these stored properties, or null.
Function* key_path_projection(const Instruction& binding) {
  const Function& closure = *binding.direct_callee();
  FunctionType signature = closure.signature();
  if (!closure.has("transparent") || !closure.name.ends_with('_') ||
      binding.arguments().size() != 1 || signature.parameters.size() != 2 ||
      signature.results.size() != 1 || !is_indirect(signature.results[0].convention) ||
      signature.parameters[0].convention != Convention::InGuaranteed) {
    return nullptr;
  }
  const Instruction* path = strip_conversions(binding.arguments()[0])->defined_by(Op::keypath);
  if (!path) return nullptr;
  Module& module = closure.module();
  std::vector<std::string_view> members;
  for (size_t at = path->syntax.find(';'); at != npos; at = path->syntax.find(';', at + 1)) {
    std::string_view component = trim(path->syntax.substr(at + 1));
    if (!consume(component, "stored_property #")) return nullptr;
    const std::string_view member = members.emplace_back(component.substr(0, component.find(' ')));
    const Declaration* owner = module.types.declaration(member.substr(0, member.rfind('.')));
    if (!owner || owner->kind != Declaration::Kind::Struct) return nullptr;
  }

  signature.parameters.pop_back();
  Function* projection = declare(module, "projection", signature);
  const Values arguments = begin_body(*projection);
  Builder builder = Builder::at_end(projection->entry()).locate_at(&binding);
  Value* address = arguments.back();
  for (const std::string_view member : members) {
    address = builder.value(fmt::format("struct_element_addr %0, #{}", member), {address});
  }
  builder.emit("copy_addr %0 to [init] %1", {address, arguments.front()});
  return_nothing(builder);
  return projection;
}

void replace_call(Instruction& call, const Instruction& replacement) {
  if (call.result()) call.result()->replace_all_uses_with(replacement.result());
  call.erase();
}

}  // namespace

std::string_view global_at(Value* address) {
  const Instruction* source = strip_conversions(address)->definition();
  if (source && source->is(Op::pointer_to_address)) {
    const Instruction* call = source->operand()->defined_by(Op::apply);
    Function* addressor = call ? call->direct_callee() : nullptr;
    if (!addressor || !addressor->has("global_init") || !addressor->has_body()) return {};
    source = nullptr;
    for (const Instruction* instruction : addressor->instructions()) {
      if (instruction->is(Op::address_to_pointer)) source = instruction->operand()->definition();
    }
  }
  return source && source->is(Op::global_addr) ? source->symbol() : std::string_view();
}

std::vector<Parameter> capture_parameters(const Function& function, size_t count) {
  const auto captured = std::span(function.signature().parameters).last(count);
  return {captured.begin(), captured.end()};
}

std::optional<Closure> Closures::resolve(Value* value, Temporaries& temporaries) {
  Instruction* source = strip_conversions(value)->definition();
  if (!source || nesting_ > kMaxNesting) return std::nullopt;
  std::optional<Closure> closure;
  ++nesting_;
  if (source->is(Op::function_ref)) {
    Function* function = module_.find_function(source->symbol());
    if (function && function->signature().generic_names.empty()) closure = Closure{function};
  } else if (source->is(Op::partial_apply)) {
    closure = resolve_partial_apply(*source, temporaries);
  } else if (source->is(Op::load) || source->is(Op::load_borrow)) {
    closure = resolve_global(*source, temporaries);
  } else if (source->is(Op::apply) && source->direct_callee() &&
             source->direct_callee()->name.starts_with("whittle_function_")) {
    closure = resolve_custom(*source, temporaries);
  }
  --nesting_;
  return closure;
}

std::optional<Closure> Closures::resolve_as(const FunctionType& type, Value* value,
                                            Temporaries& temporaries) {
  std::optional<Closure> closure = resolve(value, temporaries);
  if (!closure) return std::nullopt;
  const FunctionType& own = closure->function->signature();
  if (type.error && !is_indirect(type.error->convention) && !own.error && !own.has("@async")) {
    closure->function = with_error(*closure->function, *type.error);
  }
  return fits(type, *closure) ? closure : std::nullopt;
}

/// A function that only calls `function`, and is declared to throw.
Function* Closures::with_error(Function& function, const Parameter& error) {
  Function*& wrapper = throwing_[{&function, error.type.text()}];
  if (wrapper) return wrapper;
  const FunctionType& own = function.signature();
  wrapper = declare(module_, "throwing",
                    {.parameters = own.parameters, .results = own.results, .error = error});
  copy_depths_[wrapper] = copy_depths_[&function];
  const Values arguments = begin_body(*wrapper);
  Builder builder = Builder::at_end(wrapper->entry());
  builder.emit("return %0", {call(builder, function, arguments)});
  return wrapper;
}

/// A copy of `function` that takes as values the captures that it takes in memory.
Function* Closures::with_loaded_captures(Function& function, size_t count) {
  Function*& wrapper = loading_[{&function, count}];
  if (wrapper) return wrapper;
  const FunctionType& own = function.signature();
  FunctionType signature{.parameters = own.parameters, .results = own.results, .error = own.error};
  for (auto& [convention, type] : std::span(signature.parameters).last(count)) {
    if (convention == Convention::InGuaranteed)
      convention = type.is_trivial() ? Convention::Unowned : Convention::Guaranteed;
  }
  wrapper = declare(module_, "capturing", signature);
  Values arguments = begin_body(*wrapper);
  Builder builder = Builder::at_end(wrapper->entry());
  Values slots;
  for (size_t index = arguments.size() - count; index < arguments.size(); ++index) {
    if (own.arguments[index].convention != Convention::InGuaranteed) continue;
    Value* slot = *slots.insert(slots.begin(), allocate(builder, arguments[index]->type));
    initialize(builder, slot, std::exchange(arguments[index], slot));
  }
  const BodyCopy body(function, *wrapper, arguments);
  for (const Block* block : wrapper->blocks()) {
    if (!is_function_exit(*block->terminator())) continue;
    builder = Builder::before(block->terminator());
    for (Value* slot : slots) {
      destroy_at(builder, slot);
      deallocate(builder, slot);
    }
  }
  return wrapper;
}

std::optional<Closure> Closures::resolve_partial_apply(Instruction& binding,
                                                       Temporaries& temporaries) {
  instances_.make_concrete(binding);
  Function* function = binding.direct_callee();
  if (function && is_generic(*function)) return resolve_generic(binding);
  if (!function || !is_ordinary(*function)) return std::nullopt;
  if (Function* projection = key_path_projection(binding)) return Closure{projection};
  Values originals(binding.arguments().begin(), binding.arguments().end());
  const std::vector<Parameter> parameters = capture_parameters(*function, originals.size());
  // Generic code captures in memory, which may be gone by the time of the call.
  const bool captures_memory =
      std::ranges::count(parameters, Convention::InGuaranteed, &Parameter::convention) > 0;
  for (const auto& [convention, type] : parameters) {
    if (is_consuming(convention) ||
        (convention == Convention::InGuaranteed && !fields_.is_loadable(type))) {
      return std::nullopt;
    }
  }
  Builder builder = Builder::before(&binding);
  if (captures_memory) {
    if (!function->has_body()) return std::nullopt;
    function = with_loaded_captures(*function, originals.size());
    for (size_t index = 0; index < originals.size(); ++index) {
      if (parameters[index].convention == Convention::InGuaranteed)
        originals[index] = temporaries.keep(load(builder, "copy", originals[index]));
    }
  }
  Closure closure = specialize({function, originals}, temporaries);
  for (Value*& capture : closure.captures) capture = temporaries.keep(take(builder, capture));
  return closure;
}

/// A generic function as a value, like `max` in `reduce(0, max)`, becomes a call of it.
std::optional<Closure> Closures::resolve_generic(const Instruction& binding) {
  const FunctionType* type = binding.result()->type.function();
  if (!type || !binding.result()->type_is_exact || !binding.arguments().empty() || type->error ||
      type->has("@async") || !binding.function().signature().generic_names.empty()) {
    return std::nullopt;
  }
  Function* function = declare(module_, "instance", *type);
  const Values arguments = begin_body(*function);
  Builder builder = Builder::at_end(function->entry()).locate_at(&binding);
  builder.emit("return %0",
               {call(builder, *binding.direct_callee(), arguments, binding.substitutions())});
  return Closure{function};
}

std::optional<Closure> Closures::resolve_global(Instruction& reading, Temporaries& temporaries) {
  const std::string_view name = global_at(reading.operand());
  if (name.empty()) return std::nullopt;
  // The empty entry stops a closure that is defined by itself.
  if (globals_.try_emplace(name).second) globals_[name] = share_captures(name);
  const GlobalClosure& global = globals_[name];
  if (!global.function) return std::nullopt;
  Closure closure{global.function};
  Builder builder = Builder::before(&reading);
  for (const std::string& text : global.capture_addresses) {
    closure.captures.push_back(temporaries.keep(load(builder, "copy", builder.value(text))));
  }
  return closure;
}

/// A `let` is initialized once. Each capture is stored beside it, in a new global.
Closures::GlobalClosure Closures::share_captures(std::string_view global) {
  const auto declared = module_.globals.find(global);
  if (declared == module_.globals.end() || !declared->second.is_let) return {};
  const std::vector<Instruction*> stores = find_initializations(module_, global);
  if (stores.empty()) return {static_closure(module_, global)};
  if (stores.size() > 1) return {};

  Instruction* store = stores.front();
  inline_makers(store->function());
  Temporaries temporaries;
  GlobalClosure shared;
  if (const auto closure = resolve(store->source(), temporaries)) {
    shared.function = closure->function;
    const auto parameters = capture_parameters(*closure->function, closure->captures.size());
    Builder builder = Builder::before(store);
    for (size_t index = 0; index < parameters.size(); ++index) {
      const std::string name = module_.unused_name("whittle_capture");
      const std::string_view type = parameters[index].type.text();
      parse_into(module_, fmt::format("sil_global private @{} : ${}", name, type));
      shared.capture_addresses.push_back(fmt::format("global_addr @{} : $*{}", name, type));
      builder.emit("alloc_global @" + name);
      initialize(builder, builder.value(shared.capture_addresses.back()), closure->captures[index]);
    }
  }
  temporaries.destroy_after_last_uses();
  return shared;
}

/// What `differentiableFunction(from:)` returns packs its arguments and calls `custom_value`.
Closure Closures::resolve_custom(Instruction& making, Temporaries& temporaries) {
  std::vector<Type> types = making.substitutions();
  const Type result = types.back();
  types.pop_back();
  const Type point = module_.types.tuple(types);
  FunctionType signature{.results = {{Convention::Out, result}}};
  for (const Type type : types) signature.parameters.push_back({Convention::InGuaranteed, type});
  signature.parameters.push_back(
      {Convention::Guaranteed,
       module_.types.get(fmt::format("_Custom<{}, {}>", point.text(), result.text()))});
  module_.types.learn(signature.parameters.back().type, Triviality::NonTrivial);

  Function* function = declare(module_, "custom", signature);
  const Values arguments = begin_body(*function);
  Builder builder = Builder::at_end(function->entry()).locate_at(&making);
  Value* packed = allocate(builder, point);
  for (size_t index = 0; index < types.size(); ++index) {
    Value* element = types.size() == 1
                         ? packed
                         : builder.value(fmt::format("tuple_element_addr %0, {}", index), {packed});
    builder.emit("copy_addr %0 to [init] %1", {arguments[index + 1], element});
  }
  call_runtime(builder, "custom_value", {arguments.front(), packed, arguments.back()},
               {point, result});
  destroy_at(builder, packed);
  deallocate(builder, packed);
  return_nothing(builder);
  return {function, {temporaries.keep(Builder::before(&making).copy_value(making.arguments()[0]))}};
}

Closure Closures::specialize(Closure call, Temporaries& temporaries) {
  Function& callee = *call.function;
  if (is_library(callee) || !is_ordinary(callee) || awaits_body(callee)) return call;
  if (pullbacks_.is_bound_to(callee) || has_no_derivative(callee)) return call;
  const FunctionType& original = callee.signature();
  const size_t hidden = original.arguments.size() - original.parameters.size();
  const size_t unbound = original.arguments.size() - call.captures.size();

  FunctionType signature{.results = original.results, .error = original.error};
  Bindings bindings(original.arguments.size());
  Values arguments;
  size_t depth = 0;
  for (size_t index = 0; index < bindings.size(); ++index) {
    const Parameter& parameter = original.arguments[index];
    const FunctionType* type = parameter.type.function();
    std::optional<Closure> closure;
    if (index >= unbound && parameter.convention == Convention::Guaranteed && type) {
      closure = resolve_as(*type, call.captures[index - unbound], temporaries);
    }
    if (closure && copy_depths_[closure->function] < kMaxNesting) {
      bindings[index] = {closure->function, closure->captures.size()};
      depth = std::max(depth, copy_depths_[closure->function] + 1);
      std::ranges::copy(capture_parameters(*closure->function, closure->captures.size()),
                        std::back_inserter(signature.parameters));
      append(arguments, closure->captures);
      continue;
    }
    if (index >= hidden) signature.parameters.push_back(parameter);
    if (index >= unbound) arguments.push_back(call.captures[index - unbound]);
  }
  if (depth == 0) return call;

  Function*& copy = copies_[{&callee, bindings}];
  if (!copy) {
    copy = declare(module_, "specialized", signature);
    copy_depths_[copy] = depth;
    pending_.push_back({&callee, copy, std::move(bindings)});
  }
  return {copy, arguments};
}

void Closures::finish_copies() {
  for (const auto& [source, copy, bindings] : std::exchange(pending_, {})) {
    const Values given = begin_body(*copy);
    Builder builder = Builder::at_end(copy->entry());
    Values arguments;
    Values scopes;
    std::span<Value* const> rest = given;
    for (const auto& [function, count] : bindings) {
      const auto used = rest.first(function ? count : 1);
      rest = rest.subspan(used.size());
      const Type type = source->entry()->arguments()[arguments.size()]->type;
      arguments.push_back(
          function ? rebuild(builder, {function, {used.begin(), used.end()}}, type, scopes)
                   : used.front());
    }
    const BodyCopy body(*source, *copy, arguments);
    end_at_exits(*copy, scopes);
  }
}

void Closures::make_calls_direct(Function& function) {
  if (is_library(function) || !function.signature().generic_names.empty() ||
      !rewritten_.insert(&function).second) {
    return;
  }
  inline_makers(function);
  pullbacks_.redirect_calls(function);
  instances_.make_calls_concrete(function);
  Temporaries temporaries;
  for (Instruction* instruction : function.instructions()) {
    if (instruction->is_erased()) continue;
    if (!instruction->is(Op::apply) && !instruction->is(Op::try_apply)) continue;
    if (!rewrite_fold(*instruction, temporaries)) rewrite_call(*instruction, temporaries);
  }
  temporaries.destroy_after_last_uses();
  pullbacks_.redirect_calls(function);
  finish_copies();
}

void Closures::inline_makers(Function& function) {
  if (!inlined_into_.insert(&function).second) return;
  for (size_t depth = 0; depth < kMaxMakerDepth; ++depth) {
    for (Instruction* call : function.instructions()) {
      if (call->is_erased() || !call->is(Op::apply) || !call->result()->type.function()) continue;
      instances_.make_concrete(*call);
      const Function* maker = call->direct_callee();
      if (maker && maker != &function && !is_library(*maker) && can_inline(*call))
        inline_call(*call);
    }
  }
}

void Closures::specialize_use(Instruction& use, Temporaries& temporaries) {
  if (use.is(Op::apply) || use.is(Op::try_apply)) rewrite_call(use, temporaries);
  if (!use.is(Op::partial_apply) || !use.result()->type_is_exact) return;
  const auto closure = resolve_partial_apply(use, temporaries);
  if (!closure || closure->function == use.direct_callee()) return;
  Builder builder = Builder::before(&use);
  use.result()->replace_all_uses_with(make_closure(builder, *closure->function, closure->captures,
                                                   use.result()->type.text(), use.has("on_stack")));
  for (size_t index = 1; index < use.operands().size() && !use.has("on_stack"); ++index) {
    Value* capture = use.operand(index);
    if (capture->ownership == Ownership::Owned) builder.destroy_value(capture);
    if (use.parameter_of(index).convention == Convention::InGuaranteed)
      destroy_at(builder, capture);
  }
  use.erase();
}

void Closures::rewrite_call(Instruction& call, Temporaries& temporaries) {
  const auto callee = resolve_as(call.callee_type(), call.callee(), temporaries);
  if (!callee) return;
  Values arguments(call.arguments().begin(), call.arguments().end());
  append(arguments, callee->captures);
  const Closure direct = specialize({callee->function, arguments}, temporaries);
  if (direct.function == call.direct_callee()) return;
  Builder builder = Builder::before(&call);
  replace_call(call, *call_like(builder, call, *direct.function, direct.captures,
                                {call.successors().begin(), call.successors().end()}));
}

bool Closures::rewrite_fold(Instruction& fold, Temporaries& temporaries) {
  const std::optional<Fold> kind = fold_kind(fold.direct_callee());
  if (!kind || !cannot_throw(fold)) return false;
  const std::span<Value* const> given = fold.arguments();
  Value* sequence = given.back();
  const std::vector<Type> types = fold.substitutions();
  const std::string_view container = types.empty() ? "" : types.front().name();
  const bool is_plain = container == "Set" || container == "String" || container == "Dictionary";
  if (sequence->type.is_address() && !is_plain && !is_library_sequence(types.front())) return false;
  const auto body = resolve(given[given.size() - 2], temporaries);
  const Function* loop = body ? make_loop(*kind, *body, fold) : nullptr;
  if (!loop) return false;

  Builder builder = Builder::before(&fold);
  if (Value* address = sequence; address->type.is_address()) {
    sequence = temporaries.keep(call_runtime(builder, "elements", {address}, {types.front()}));
    sequence->type = module_.types.get(fmt::format("Array<{}>", element_type(*kind, *body).text()));
    sequence->type_is_exact = true;
    if (fold.parameter_of(given.size()).convention == Convention::In) destroy_at(builder, address);
  }
  Values arguments;
  if (*kind == Fold::Reduce || *kind == Fold::ReduceInto) arguments = {given[0], given[1]};
  arguments.push_back(sequence);
  append(arguments, body->captures);
  Value* result = call(builder, *loop, arguments);
  if (fold.is(Op::apply)) {
    replace_call(fold, *result->definition());
    return true;
  }
  Block* handler = fold.successors().back();
  builder.br(fold.successors().front(), {result});
  fold.erase();
  handler->erase();
  return true;
}

}  // namespace whittle::sil::autodiff
