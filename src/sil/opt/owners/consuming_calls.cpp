#include "sil/opt/owners/consuming_calls.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/opt/clone_function.h"
#include "sil/opt/owners/library.h"
#include "sil/ownership/inference.h"
#include "sil/ownership/memory.h"

namespace whittle::sil::owners {
namespace {

constexpr std::string_view kReducing =
    "@substituted <τ_0_0, τ_0_1, τ_0_2> (@in_guaranteed τ_0_0, @in_guaranteed τ_0_1";
constexpr std::string_view kReducingResult = "-> (@out τ_0_2, @error any Error) for ";
constexpr size_t kReduceInitial = 2;
constexpr size_t kReduceClosure = 3;

std::vector<Instruction*> exits_of(Function& function) {
  std::vector<Instruction*> exits = function.instructions();
  std::erase_if(exits, [](const Instruction* at) { return !is_function_exit(*at); });
  return exits;
}

void retype(Value* value, Type type) {
  value->type = type;
  value->type_is_exact = true;
}

void set_callee_value(Instruction& call, Value* callee) {
  Instruction* replaced = call.callee()->defined_by(Op::function_ref);
  call.set_operand(0, callee);
  if (replaced && replaced->result()->uses().empty()) replaced->erase();
  call.types.back() = callee->type;
}

/// From the type of `reduce(_:_:)`'s closure, or its function, to that for `reduce(into:_:)`.
Type accumulating_type(Type type, TypeTable& types) {
  std::string text(type.text());
  text.replace(text.find(kReducing), kReducing.size(),
               "@substituted <τ_0_0, τ_0_1> (@inout τ_0_0, @in_guaranteed τ_0_1");
  const size_t result = text.rfind(kReducingResult);
  std::string_view arguments = std::string_view(text).substr(result + kReducingResult.size());
  const std::vector<std::string_view> items = split_list(take_group(arguments));
  return types.get(fmt::format("{}-> @error any Error for <{}, {}>", text.substr(0, result),
                               items.at(0), items.at(1)));
}

/// The closure of a `reduce`, and the values that it is forwarded from, which end at its creation.
std::vector<Value*> closure_chain(const Instruction& reduce) {
  std::vector<Value*> chain = {reduce.operand(kReduceClosure)};
  while (const Instruction* forwarding = chain.back()->defined_by(Op::mark_dependence))
    chain.push_back(forwarding->operand());
  return chain;
}

}  // namespace

void pass_copy(Use use) {
  Instruction& call = *use.user;
  Builder builder = Builder::before(&call);
  if (!is_indirect(call.parameter_of(use.index).convention)) {
    call.set_operand(use.index, builder.copy_value(use.value()));
    return;
  }
  Value* slot = builder.value(fmt::format("alloc_stack ${}", parameter_type(use).text()));
  builder.emit("copy_addr %0 to [init] %1", {use.value(), slot});
  call.set_operand(use.index, slot);
  if (call.next()) Builder::after(&call).emit("dealloc_stack %0", {slot});
  for (Block* successor : call.successors())
    Builder::at_start(successor).emit("dealloc_stack %0", {slot});
}

void join_in_place(Instruction& join) {
  const Type container = parameter_type({&join, 1});
  Builder before = Builder::before(&join);
  Value* append = in_place_join(join).reference(before);
  if (join.parameter_of(1).convention == Convention::Out) {
    before.emit("copy_addr [take] %0 to [init] %1", {join.operand(2), join.operand(1)});
    before.apply(append, {join.operand(1), join.operand(3), join.operand(4)},
                 spell_substitutions(join.substitutions()));
    join.result()->replace_all_uses_with(before.tuple({}));
  } else {
    Value* slot = before.value(fmt::format("alloc_stack ${}", container.text()));
    before.emit("store %0 to [init] %1", {join.operand(1), slot});
    before.apply(append, {slot, join.operand(2), join.operand(3)},
                 spell_substitutions(join.substitutions()));
    join.result()->replace_all_uses_with(before.value("load [take] %0", {slot}));
    before.emit("dealloc_stack %0", {slot});
  }
  join.erase();
}

bool can_make_consuming(const Function& function) {
  static constexpr std::string_view kHarmless[] = {"ossa", "noinline", "always_inline",
                                                   "heuristic_always_inline", "transparent"};
  const FunctionType& type = function.signature();
  return std::ranges::all_of(function.attributes,
                             [](std::string_view attribute) {
                               return std::ranges::count(kHarmless, attribute) > 0;
                             }) &&
         (type.has("@convention(thin)") || type.has("@convention(method)")) &&
         type.yields.empty() && !type.has("@async");
}

Function* make_consuming(Function& function, uint32_t argument) {
  const FunctionType& signature = function.signature();
  std::string text(function.type.text());
  const size_t arrow = find_outside(text, "->");
  size_t list = 0;
  for (size_t at = 0; at < arrow; at = is_opener(text[at]) ? skip_group(text, at) : at + 1) {
    if (text[at] == '(') list = at;
  }
  std::string_view parameters = std::string_view(text).substr(list);
  const size_t skipped = signature.arguments.size() - signature.parameters.size();
  const std::string_view parameter = split_list(take_group(parameters)).at(argument - skipped);
  const bool is_address = is_indirect(signature.arguments[argument].convention);
  const std::string_view borrowing = is_address ? "@in_guaranteed" : "@guaranteed";
  text.replace(text.find(borrowing, parameter.data() - text.data()), borrowing.size(),
               is_address ? "@in" : "@owned");

  Function* clone = clone_function(function, "_consuming");
  clone->type = function.module().types.get(text);
  std::erase(clone->attributes, "transparent");
  Value* owned = clone->entry()->arguments()[argument];
  if (is_address) {
    for (Instruction* exit : exits_of(*clone))
      Builder::before(exit).emit("destroy_addr %0", {owned});
    return clone;
  }
  owned->ownership = Ownership::Owned;
  const std::vector<Use> uses = owned->uses();
  Value* borrowed = Builder::at_start(clone->entry()).begin_borrow(owned);
  for (const Use use : uses) use.user->set_operand(use.index, borrowed);
  for (Instruction* exit : exits_of(*clone)) {
    Builder::before(exit).end_borrow(borrowed);
    Builder::before(exit).destroy_value(owned);
  }
  infer_types_and_ownership(*clone);
  return clone;
}

void set_callee(Instruction& call, const Function& callee) {
  set_callee_value(call, Builder::before(&call).function_ref(callee));
}

Function* reduced_function(const Instruction& reduce) {
  const std::vector<Value*> chain = closure_chain(reduce);
  const Instruction* creation = chain.back()->definition();
  const auto has_other_use = [&](const Value* closure) {
    return std::ranges::any_of(closure->uses(), [&](Use use) {
      return use.user != &reduce && !use.user->is(Op::destroy_value) &&
             std::ranges::count(chain, use.user->result()) == 0;
    });
  };
  if (!creation || std::ranges::any_of(chain, has_other_use) ||
      !(creation->is(Op::thin_to_thick_function) || creation->has("on_stack"))) {
    return nullptr;
  }
  Function* function = creation->direct_callee();
  if (!function || !function->has_body() || !can_make_consuming(*function) ||
      !function->type.text().starts_with(fmt::format("@convention(thin) {}", kReducing)) ||
      function->type.text().find(kReducingResult) == npos) {
    return nullptr;
  }
  // An error would leave no value in the accumulator.
  const bool only_returns = std::ranges::all_of(
      exits_of(*function), [](const Instruction* exit) { return exit->is(Op::return_); });
  return only_returns ? function : nullptr;
}

Function* make_accumulating(Function& function) {
  Function* clone = clone_function(function, "_accumulating");
  Value* result = clone->entry()->arguments().front();
  Value* accumulator = clone->entry()->arguments()[kAccumulator];
  Builder builder = Builder::at_start(clone->entry());
  Value* slot = builder.value(fmt::format("alloc_stack ${}", accumulator->type.object().text()));
  builder.emit("copy_addr [take] %0 to [init] %1", {result, slot});
  accumulator->replace_all_uses_with(slot);
  clone->entry()->remove_argument(kAccumulator);
  clone->type = accumulating_type(function.type, function.module().types);
  std::erase(clone->attributes, "transparent");
  for (Instruction* exit : exits_of(*clone)) {
    Builder::before(exit).emit("destroy_addr %0", {slot});
    Builder::before(exit).emit("dealloc_stack %0", {slot});
  }
  return clone;
}

void reduce_in_place(Instruction& reduce, const Function& accumulating) {
  const std::vector<Value*> chain = closure_chain(reduce);
  Instruction& creation = *chain.back()->definition();
  const std::vector<Type> pattern = {accumulating.signature().parameters.at(0).type,
                                     accumulating.signature().parameters.at(1).type};
  const Type closure_type = reduce.function().module().types.get(
      "@noescape @callee_guaranteed @substituted <τ_0_0, τ_0_1> (@inout τ_0_0, @in_guaranteed "
      "τ_0_1) -> @error any Error for " +
      spell_substitutions(pattern));
  set_callee(creation, accumulating);
  if (creation.is(Op::thin_to_thick_function)) creation.types.back() = closure_type;
  for (Value* closure : chain) retype(closure, closure_type);

  pass_copy({&reduce, kReduceInitial});
  Builder builder = Builder::before(&reduce);
  set_callee_value(reduce, kReduceInto.reference(builder));
}

}  // namespace whittle::sil::owners
