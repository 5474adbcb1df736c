#include "sil/autodiff/activity.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sil/autodiff/nesting.h"
#include "sil/autodiff/primitives.h"
#include "sil/ir/scan.h"

namespace whittle::sil::autodiff {
namespace {

bool is_address(const Value* value) { return value->type.is_address(); }

/// The variable that holds an address. Other values stand for themselves.
const Value* variable_of(const Value* value) {
  while (const Value* enclosing = enclosing_address(value)) value = enclosing;
  return value;
}

bool is_local(const Value* variable) {
  return variable->is_function_argument() || variable->defined_by(Op::alloc_stack) ||
         variable->defined_by(Op::alloc_box) || !literal_prologue(variable).empty();
}

bool is_call(const Instruction& instruction) {
  return instruction.is(Op::builtin) ||
         (instruction.is_apply() && !instruction.is(Op::partial_apply));
}

bool is_written(const Instruction& call, size_t operand) {
  const Convention convention = call.parameter_of(operand).convention;
  return convention == Convention::Out || convention == Convention::Inout ||
         convention == Convention::InoutAliasable || is_box(call.operand(operand));
}

bool has_destination(const Instruction& instruction) {
  return instruction.is(Op::store) || instruction.is(Op::store_borrow) ||
         instruction.is(Op::copy_addr);
}

std::vector<const Value*> inputs_of(const Instruction& instruction) {
  if (has_destination(instruction) || instruction.is(Op::mark_dependence) ||
      instruction.is(Op::borrowed)) {
    return {instruction.operand()};
  }
  std::vector<const Value*> inputs;
  const bool is_apply = is_call(instruction) && !instruction.is(Op::builtin);
  for (size_t index = 0; index < instruction.operands().size(); ++index) {
    if (is_apply && index > 0 &&
        (instruction.parameter_of(index).convention == Convention::Out ||
         only_steers(instruction, index))) {
      continue;
    }
    inputs.push_back(instruction.operand(index));
  }
  if (is_apply && classify(instruction).kind == CallKind::Literal) {
    if (const Value* storage = literal_storage(instruction)) inputs.push_back(storage);
  }
  return inputs;
}

std::vector<const Value*> outputs_of(const Instruction& instruction) {
  if (has_destination(instruction)) return {instruction.destination()};
  std::vector<const Value*> outputs;
  for (const Value* result : instruction.results()) {
    if (!enclosing_address(result)) outputs.push_back(result);
  }
  for (const Block* successor : instruction.successors()) {
    outputs.insert(outputs.end(), successor->arguments().begin(), successor->arguments().end());
  }
  if (!is_call(instruction) || instruction.is(Op::builtin)) return outputs;
  for (size_t index = 1; index < instruction.operands().size(); ++index) {
    if (is_written(instruction, index)) {
      outputs.push_back(instruction.operand(index));
    }
  }
  return outputs;
}

/// Whether a function that is given such an argument can store other arguments out of sight.
bool can_leak_through(const Value* value, const TypeTable& types) {
  const Type type = value->type;
  const Declaration* declared = types.declaration(type.name());
  // These may be wrapped, as C's pointers are in Optional.
  constexpr std::string_view kSigns[] = {"->", "UnsafeMutable", "OpaquePointer", "RawPointer",
                                         "ReferenceWritableKeyPath"};
  return (declared && declared->kind == Declaration::Kind::Class) ||
         std::ranges::any_of(kSigns, [&](auto sign) { return type.text().find(sign) != npos; });
}

}  // namespace

bool is_box(const Value* value) {
  if (value->type.kind() != TypeKind::Box || is_address(value)) return false;
  while (value->defined_by(Op::copy_value) || value->defined_by(Op::move_value) ||
         value->defined_by(Op::begin_borrow)) {
    value = value->definition()->operand();
  }
  if (value->is_argument()) return value->is_function_argument() || value->is_phi();
  return !value->defined_by(Op::unchecked_enum_data) && !value->defined_by(Op::load) &&
         !value->defined_by(Op::load_borrow);
}

Value* enclosing_address(const Value* address) {
  const Instruction* definition = address->definition();
  if (!definition) return nullptr;
  switch (definition->op) {
    case Op::struct_element_addr:
    case Op::tuple_element_addr:
    case Op::index_addr:
    case Op::begin_access:
    case Op::init_enum_data_addr:
    case Op::unchecked_take_enum_data_addr:
    case Op::init_existential_addr:
    case Op::open_existential_addr:
    case Op::project_box: return definition->operand();
    case Op::copy_value:
    case Op::move_value:
    case Op::begin_borrow: return is_box(address) ? definition->operand() : nullptr;
    case Op::mark_dependence: return is_address(address) ? definition->operand() : nullptr;
    case Op::unchecked_addr_cast:
      return joins_halves(*definition) ? definition->operand() : nullptr;
    case Op::store_borrow: return definition->destination();
    case Op::begin_apply:
      return address->index() == 0 && classify(*definition).kind == CallKind::Element
                 ? definition->operands().back()
                 : nullptr;
    default: return nullptr;
  }
}

std::string describe_loss(const Instruction& cause) {
  std::string what = fmt::format("this operation ({})", info(cause.op).name);
  if (cause.is(Op::builtin)) {
    what = cause.quoted().starts_with("fpto") ? "a conversion to an integer"
                                              : fmt::format("this operation ({})", cause.quoted());
  } else if (cause.is(Op::partial_apply)) {
    what = "this closure";
  } else if (cause.is_apply() && cause.direct_callee()) {
    const Function& callee = *cause.direct_callee();
    std::string_view name = callee.display_name.empty() ? callee.name : callee.display_name;
    if (name.starts_with("@objc ")) name.remove_prefix(name.find(' ') + 1);
    const bool is_generic = !is_library(callee) && !callee.signature().generic_names.empty();
    if (callee.name.ends_with("KeyPath"))
      return "cannot differentiate this key path; use a closure";
    if (const std::string_view derivative = describe_nested_loss(callee); !derivative.empty())
      return fmt::format("cannot differentiate {}{}", derivative, kAdvice);
    what = fmt::format("a call of {}'{}'", is_generic ? "the generic function " : "", name);
  } else if (cause.is_apply()) {
    what = "a call whose target is not known at compile time";
  } else if (cause.is(Op::global_addr) || cause.is(Op::pointer_to_address) ||
             cause.is(Op::ref_element_addr) || cause.is(Op::project_box)) {
    what = "a variable in which code that is not differentiated may have left a value";
  } else if (cause.is(Op::struct_element_addr) || cause.is(Op::struct_extract)) {
    what = fmt::format("this use of the property '{}', whose type could hide a Float or Double",
                       cause.member());
  } else if (cause.is(Op::tuple_element_addr) || cause.is(Op::tuple_extract) ||
             cause.is(Op::destructure_struct) || cause.is(Op::destructure_tuple) ||
             cause.is(Op::unchecked_take_enum_data_addr) || cause.is(Op::unchecked_enum_data)) {
    what = fmt::format("this use of a part of '{}', whose type could hide a Float or Double",
                       cause.operand()->type.object().text());
  } else if (has_destination(cause) || cause.is(Op::enum_) || cause.is(Op::struct_)) {
    const Value* target =
        has_destination(cause) ? variable_of(cause.destination()) : cause.result();
    what = fmt::format("a value of the type '{}'", target->type.object().text());
  }
  return fmt::format("cannot differentiate {}{}", what, kAdvice);
}

Activity::Activity(Analysis& analysis, Function& function, std::vector<Level> inputs,
                   SourceLocation site)
    : analysis_(analysis), function_(function), site_(site), facts_(inputs.size()) {
  // The arguments are the first values of a function.
  for (size_t index = 0; index < inputs.size(); ++index) facts_[index].level = inputs[index];
}

SourceLocation Activity::place_of(const Instruction& instruction) const {
  return instruction.location && !is_library(function_) ? instruction.location : site_;
}

/// What is known of a part of a value, given the whole.
Fact Activity::part(Fact whole, const Value* value) const {
  Leaves& leaves = analysis_.leaves_;
  if (leaves.no_derivative().contains(value)) return {};
  if (whole.level != Level::Varied || leaves.has_any(value->type) || is_box(value)) return whole;
  // To put a varied value in such a type would have made the whole Lost.
  if (value->type_is_exact || value->uses().empty() || leaves.is_transparent(value->type))
    return {};
  return value->definition() ? lose(whole, *value->definition()) : Fact{};
}

Fact Activity::lose(Fact fact, const Instruction& instruction) const {
  if (fact.level != Level::Varied) return fact;
  return {Level::Lost, &instruction, place_of(instruction)};
}

Fact Activity::read(const Value* value) const {
  if (value->is_undef()) return {};
  if (const Instruction* source = analysis_.outside_.source_of(value))
    return {Level::Lost, source, place_of(*value->definition())};
  Fact fact = facts_[variable_of(value)->id];
  for (; enclosing_address(value); value = enclosing_address(value)) fact = part(fact, value);
  return fact;
}

Fact Activity::read_inputs(const Instruction& instruction) const {
  Fact joined;
  for (const Value* input : inputs_of(instruction)) {
    const Fact fact = read(input);
    if (fact.level > joined.level) joined = fact;
  }
  return joined;
}

void Activity::raise(Fact& fact, const Fact& other) {
  if (other.level <= fact.level) return;
  fact = other;
  has_grown_ = true;
}

void Activity::write(const Value* target, Fact fact, const Instruction& instruction) {
  if (fact.level == Level::Constant) return;
  const Value* variable = variable_of(target);
  // Handing a box on as a value writes nothing to it, but gives it a name that is not followed.
  const bool is_memory = is_address(target) || (is_box(target) && instruction.is_apply());
  if (is_memory && variable->definition() != &instruction && !is_local(variable)) {
    fail(place_of(instruction), fmt::format("cannot differentiate a store to a global, a class, a "
                                            "pointer or an observed property{}",
                                            kAdvice));
  }
  for (; target; target = enclosing_address(target)) {
    const bool is_followed = is_box(target) ? is_memory && target->definition() != &instruction
                                            : analysis_.leaves_.has_any(target->type);
    if (!is_followed) fact = lose(fact, instruction);
  }
  raise(facts_[variable->id], fact);
}

bool Activity::propagate() {
  analysis_.closures_.make_calls_direct(function_);
  if (!is_generic(function_)) analysis_.leaves_.complete_types(function_);
  facts_.resize(function_.value_id_limit());
  is_waiting_ = false;
  const std::vector<Instruction*> code = function_.instructions();
  bool has_ever_grown = false;
  do {
    has_grown_ = false;
    for (const Instruction* instruction : code) transfer(*instruction);
    has_ever_grown |= has_grown_;
  } while (has_grown_);
  return has_ever_grown;
}

void Activity::transfer(const Instruction& instruction) {
  if (is_call(instruction)) {
    transfer_call(instruction);
    return;
  }
  switch (instruction.op) {
    case Op::copy_value:
    case Op::explicit_copy_value:
    case Op::move_value:
    case Op::begin_borrow:
    case Op::borrowed:
    case Op::mark_dependence:
    case Op::struct_:
    case Op::tuple:
    case Op::enum_:
    case Op::load:
    case Op::load_borrow:
    case Op::store:
    case Op::store_borrow:
    case Op::copy_addr:
      for (const Value* output : outputs_of(instruction)) {
        write(output, read_inputs(instruction), instruction);
      }
      break;
    case Op::struct_extract:
    case Op::tuple_extract:
    case Op::destructure_struct:
    case Op::destructure_tuple:
    case Op::unchecked_enum_data:
    case Op::switch_enum:
      for (const Value* output : outputs_of(instruction)) {
        write(output, part(read(instruction.operand()), output), instruction);
      }
      break;
    case Op::br:
      for (const Value* phi : instruction.successors().front()->arguments()) {
        write(phi, read(instruction.operand(phi->index())), instruction);
      }
      break;
    case Op::return_:
    case Op::yield: raise(returned_, read_inputs(instruction)); break;
    case Op::throw_: raise(thrown_, lose(read_inputs(instruction), instruction)); break;
    case Op::destroy_addr:
    case Op::fix_lifetime:
    case Op::inject_enum_addr:
    case Op::select_enum:
    case Op::select_enum_addr: break;
    default: transfer_unknown(instruction);
  }
}

void Activity::transfer_unknown(const Instruction& instruction) {
  if (instruction.result() && enclosing_address(instruction.result())) return;
  const Fact lost = lose(read_inputs(instruction), instruction);
  for (const Value* output : outputs_of(instruction)) write(output, lost, instruction);
  const bool may_write = info(instruction.op).effect >= Effect::Write ||
                         instruction.is(Op::address_to_pointer) ||
                         instruction.is(Op::unchecked_addr_cast);
  // Making a closure writes nothing, and a call of a Lost closure is refused.
  if (!may_write || instruction.is(Op::partial_apply)) return;
  for (const Value* operand : instruction.operands()) {
    if (is_address(operand)) write(operand, lost, instruction);
  }
}

void Activity::transfer_call(const Instruction& call) {
  Fact input = read_inputs(call);
  if (input.level == Level::Constant && analysis_.outside_.is_empty()) return;
  if (call.is_apply() && call.direct_callee() && awaits_body(*call.direct_callee())) {
    is_waiting_ = true;
    return;
  }
  if (input.level == Level::Constant) {
    transfer_constant_call(call);
    return;
  }
  const CallKind kind = classify(call).kind;
  if (analysis_.outside_.note_call(call, kind)) {
    for (const auto& [key, activity] : analysis_.activities_) analysis_.enqueue(activity.get());
  }
  const auto can_leak = [&](const Value* value) {
    return can_leak_through(value, function_.module().types);
  };
  const auto given = call.is(Op::builtin) ? call.operands() : call.arguments();
  if (kind == CallKind::Constant) return;
  if (kind == CallKind::Direct) {
    transfer_direct_call(call, input);
    return;
  }
  if (kind == CallKind::Dynamic ||
      (kind == CallKind::Opaque && std::ranges::any_of(given, can_leak))) {
    const bool is_in_generic =
        !function_.signature().generic_names.empty() && input.cause == nullptr;
    if (is_in_generic)
      fail(site_, fmt::format("cannot differentiate a generic function{}", kAdvice));
    fail(place_of(call), describe_loss(call));
  }
  if (kind == CallKind::Opaque) input = lose(input, call);
  if (kind == CallKind::Rule) {
    // The variadic tail of `min` and `max`.
    for (const Value* operand : inputs_of(call)) {
      if (!is_numeric(operand->type) && read(operand).level == Level::Varied) {
        input = lose(input, call);
      }
    }
  }
  for (const Value* output : outputs_of(call)) {
    // A test or a count changes in steps, like the branch that it steers.
    const bool is_test = kind == CallKind::Opaque && output->type.text() == "Bool";
    const bool is_token = call.is(Op::begin_apply) && output == call.results().back();
    if (is_test || is_token) continue;
    // A call may wrap its inputs in a type whose numbers are out of sight, which loses them.
    const bool may_hide = !analysis_.leaves_.is_transparent(output->type);
    write(output, may_hide ? input : part(input, output), call);
  }
}

/// Constant arguments no longer make a constant result once a value may have been left outside.
void Activity::transfer_constant_call(const Instruction& call) {
  const CallKind kind = classify(call).kind;
  const Fact lost = {Level::Lost, &call, place_of(call)};
  if (kind == CallKind::Direct) {
    // What finds a global's address reads nothing from it.
    if (!call.direct_callee()->has("global_init")) transfer_direct_call(call, lost);
  } else if (analysis_.outside_.is_read_by(call, kind)) {
    for (const Value* output : outputs_of(call)) {
      const bool is_error = call.is(Op::try_apply) && output->block() == call.successors().back();
      if (!is_error) raise(facts_[variable_of(output)->id], lost);
    }
  }
}

void Activity::transfer_direct_call(const Instruction& call, const Fact& input) {
  std::vector<bool> varies;
  for (const Value* each : call.arguments()) varies.push_back(read(each).level != Level::Constant);
  Function& target =
      analysis_.closures_.pullbacks().stand_in(*call.direct_callee(), varies, place_of(call));
  const bool is_supported = is_ordinary(target);
  std::vector<Level> levels;
  for (size_t index = 1; index < call.operands().size(); ++index) {
    const bool is_result = call.parameter_of(index).convention == Convention::Out;
    const Fact fact = is_result ? Fact{} : read(call.operand(index));
    levels.push_back(is_supported ? fact.level : lose(fact, call).level);
  }
  Activity& callee = analysis_.request(target, levels, place_of(call));
  if (std::exchange(callees_[&call], &callee) != &callee) callee.callers_.push_back(this);

  const auto receive = [&](const Value* output, Fact fact) {
    if (fact.level == Level::Lost && (!fact.cause || !is_supported)) fact = lose(input, call);
    write(output, fact, call);
  };
  for (size_t index = 1; index < call.operands().size(); ++index) {
    if (is_written(call, index)) {
      receive(call.operand(index), callee.argument(index - 1));
    }
  }
  for (const Value* result : call.results()) receive(result, callee.returned_);
  if (!call.is(Op::try_apply)) return;
  for (const Value* result : call.successors()[0]->arguments()) receive(result, callee.returned_);
  for (const Value* error : call.successors()[1]->arguments()) receive(error, callee.thrown_);
}

void Activity::find_useful() {
  useful_.assign(facts_.size(), false);
  bool has_grown = true;
  const auto mark = [&](const Value* value) {
    if (value->is_undef() || read(value).level != Level::Varied) return;
    const uint32_t id = variable_of(value)->id;
    has_grown |= !useful_[id];
    useful_[id] = true;
  };
  for (const Value* argument : function_.entry()->arguments()) {
    if (is_address(argument) || is_box(argument)) mark(argument);
  }
  std::vector<Instruction*> code = function_.instructions();
  std::ranges::reverse(code);
  const auto is_needed = [&](const Value* value) { return is_active(value); };
  while (std::exchange(has_grown, false)) {
    for (const Instruction* instruction : code) {
      if (instruction->is(Op::return_)) {
        if (returned_.level == Level::Varied) mark(instruction->operand());
      } else if (instruction->is(Op::br)) {
        for (const Value* phi : instruction->successors().front()->arguments()) {
          if (is_active(phi)) mark(instruction->operand(phi->index()));
        }
      } else if (const auto outputs = outputs_of(*instruction);
                 std::ranges::any_of(outputs, is_needed)) {
        if (is_call(*instruction) && classify(*instruction).kind == CallKind::Constant) continue;
        std::ranges::for_each(inputs_of(*instruction), mark);
        if (is_call(*instruction)) std::ranges::for_each(outputs, mark);
      }
    }
  }
}

bool Activity::is_active(const Value* value) const {
  return read(value).level == Level::Varied && useful_[variable_of(value)->id];
}

bool Activity::is_waiting() const {
  std::vector<const Activity*> pending = {this};
  for (std::set<const Activity*> seen; !pending.empty();) {
    const Activity* activity = pending.back();
    pending.pop_back();
    if (activity->is_waiting_) return true;
    for (const auto& [call, callee] : activity->callees_) {
      if (seen.insert(callee).second) pending.push_back(callee);
    }
  }
  return false;
}

bool Activity::is_in_active_memory(const Value* address) const {
  return is_active(variable_of(address));
}

bool Activity::is_active(const Instruction& call) const {
  const auto is_needed = [&](const Value* value) { return is_active(value); };
  return classify(call).kind != CallKind::Constant &&
         std::ranges::any_of(inputs_of(call), is_needed) &&
         std::ranges::any_of(outputs_of(call), is_needed);
}

Activity& Analysis::request(Function& function, const std::vector<Level>& inputs,
                            const SourceLocation& site) {
  std::unique_ptr<Activity>& activity = activities_[{&function, inputs}];
  if (!activity) {
    activity = std::make_unique<Activity>(*this, function, inputs, site);
    enqueue(activity.get());
  }
  return *activity;
}

void Analysis::enqueue(Activity* activity) {
  if (is_pending_.insert(activity).second) pending_.push_back(activity);
}

void Analysis::solve() {
  for (const auto& [key, activity] : activities_) {
    if (activity->is_waiting_) enqueue(activity.get());
  }
  while (!pending_.empty()) {
    Activity* activity = pending_.front();
    pending_.pop_front();
    is_pending_.erase(activity);
    if (!activity->propagate()) continue;
    for (Activity* caller : activity->callers_) enqueue(caller);
  }
  for (const auto& [key, activity] : activities_) activity->find_useful();
}

}  // namespace whittle::sil::autodiff
