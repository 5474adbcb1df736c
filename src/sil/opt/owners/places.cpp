#include "sil/opt/owners/places.h"

#include <algorithm>

#include "sil/ir/control_flow.h"
#include "sil/ir/module.h"
#include "sil/ir/scan.h"
#include "sil/opt/devirtualize.h"
#include "sil/opt/owners/library.h"
#include "sil/ownership/memory.h"

namespace whittle::sil::owners {
namespace {

constexpr int kMaxCallDepth = 6;
constexpr std::string_view kSome = "Optional.some!enumelt";

bool is_same_value_as_operand(const Instruction& instruction) {
  return instruction.is(Op::copy_value) || instruction.is(Op::move_value) ||
         instruction.is(Op::begin_borrow) || instruction.is(Op::upcast);
}

Step payload_step(std::string_view member, const Value* payload, const Value* whole,
                  Instruction* origin, const Frame* frame) {
  const auto type_of = [&](const Value* value) {
    return value->type_is_exact ? outer_type(value->type.object(), frame) : Type();
  };
  return {Step::Kind::Payload,
          std::string(member),
          nullptr,
          {type_of(payload), type_of(whole)},
          origin,
          frame};
}

/// The case for which a `switch_enum` goes to `block`; empty for the default.
std::string_view case_of(const Instruction& terminator, const Block* block) {
  const auto successors = terminator.successors();
  std::string_view rest = terminator.syntax;
  for (const Block* successor : successors) {
    const size_t start = rest.find('#');
    if (start == npos) break;
    rest.remove_prefix(start + 1);
    if (successor == block) return trim(rest.substr(0, rest.find(':')));
  }
  return {};
}

bool ends_contents(Use use) {
  const Instruction& user = *use.user;
  if (user.is_apply()) return user.parameter_of(use.index).convention == Convention::In;
  return user.is(Op::destroy_addr) || user.is(Op::dealloc_stack) || user.is(Op::end_borrow) ||
         user.is(Op::load) || (user.is(Op::copy_addr) && use.index == 0);
}

/// The one instruction that gives a stack slot its value, if there is no other.
Instruction* only_initializer(Value* slot) {
  std::vector<Use> writes = writes_through(slot);
  std::erase_if(writes, ends_contents);
  return writes.size() == 1 && writes.front().value() == slot ? writes.front().user : nullptr;
}

bool has_escaping_use(const Value* address) {
  std::vector<const Value*> pending = {address};
  while (!pending.empty()) {
    const Value* next = pending.back();
    pending.pop_back();
    for (const Use use : next->uses()) {
      if (projects_address(use)) {
        pending.push_back(use.user->result());
      } else if (use.user->is(Op::partial_apply) || use.user->is(Op::mark_dependence) ||
                 address_access(use) == Access::Escape) {
        return true;
      }
    }
  }
  return false;
}

/// Without its type, and without the backticks that only some spellings have.
std::string_view bare_name(const Step& step) {
  const std::string_view name = std::string_view(step.name).substr(step.name.rfind('.') + 1);
  return name.starts_with('`') && name.ends_with('`') ? name.substr(1, name.size() - 2) : name;
}

bool is_within(const Frame* inner, const Frame* outer) {
  while (inner && inner != outer) inner = inner->parent;
  return inner == outer;
}

bool is_let_property(const Instruction& projection) {
  const std::string_view member = projection.member();
  const Declaration* declared =
      projection.function().module().types.declaration(member.substr(0, member.rfind('.')));
  const Field* field = declared ? declared->field(projection.field()) : nullptr;
  return field && field->is_let;
}

}  // namespace

bool Step::is_optional() const { return kind == Kind::Payload && name == kSome; }

bool Step::is_of_tuple() const { return kind == Kind::Field && is_digit(name.front()); }

Place Place::then(const Steps& more) const {
  Place longer = *this;
  longer.steps.insert(longer.steps.end(), more.begin(), more.end());
  return longer;
}

Instruction* position_of(Instruction* instruction, const Frame* frame) {
  for (; frame; frame = frame->parent) instruction = frame->call;
  return instruction;
}

Instruction* only_return(Function& function) {
  Instruction* found = nullptr;
  for (const Block* block : function.blocks()) {
    if (!block->terminator()->is(Op::return_)) continue;
    if (found) return nullptr;
    found = block->terminator();
  }
  return found;
}

std::string_view addressed_global(Function& function) {
  const Instruction* exit = function.has("global_init") ? only_return(function) : nullptr;
  const Instruction* cast = exit ? exit->operand()->defined_by(Op::address_to_pointer) : nullptr;
  const Instruction* global = cast ? cast->operand()->defined_by(Op::global_addr) : nullptr;
  return global ? global->symbol() : std::string_view();
}

Type outer_type(Type type, const Frame* frame) {
  for (; frame; frame = frame->parent) {
    const std::vector<std::string_view>& names = frame->callee->signature().generic_names;
    const std::vector<Type> arguments = frame->call->substitutions();
    if (names.empty()) continue;
    if (names.size() != arguments.size()) return {};
    type = frame->callee->module().types.substitute(type, names, arguments);
  }
  return type;
}

FrameValue Places::bound(FrameValue value) const {
  while (value.frame && value.value->is_function_argument()) {
    const uint32_t index = value.value->index();
    const FrameValue argument = value.frame->arguments[index];
    if (!argument.value || (!value.frame->parent && Use{value.frame->call, index + 1} == detached))
      break;
    value = argument;
  }
  return value;
}

Place Places::of_address(FrameValue address) {
  address = bound(address);
  Instruction* definition = address.value->definition();
  const Frame* frame = address.frame;
  if (!definition) return of_root(address);
  if (definition->is(Op::begin_apply)) return of_yield(address);
  const uint32_t from =
      definition->is(Op::store_borrow) || definition->is(Op::tuple_pack_element_addr) ? 1 : 0;
  if (definition->operands().size() <= from || !projects_address({definition, from}))
    return of_root(address);

  Place place = of_address({definition->operand(from), frame});
  if (is_field_address(*definition)) {
    const std::string_view name =
        definition->is(Op::tuple_element_addr) ? definition->literal() : definition->member();
    place.steps.push_back({Step::Kind::Field, std::string(name), nullptr, {}, definition, frame});
  } else if (definition->is(Op::unchecked_take_enum_data_addr)) {
    place.steps.push_back(payload_step(definition->member(), address.value, definition->operand(),
                                       definition, frame));
  } else if (!definition->is(Op::begin_access) && !definition->is(Op::store_borrow)) {
    place.steps.emplace_back();
  }
  return place;
}

Place Places::of_root(FrameValue address) {
  Place place = {.base = address};
  if (const std::optional<Convention> convention = convention_of(address.value)) {
    const bool is_shared = convention == Convention::InoutAliasable;
    place.root = is_shared ? Place::Root::Captured : Place::Root::Argument;
    return place;
  }
  const Instruction* definition = address.value->definition();
  if (!definition) return place;
  const auto operand = [&] { return of_value({definition->operand(), address.frame}); };
  if (definition->is(Op::alloc_stack)) {
    place.root = Place::Root::Local;
  } else if (definition->is(Op::ref_element_addr)) {
    place.root = Place::Root::Property;
    place.name = definition->member();
    place.object = std::make_shared<Place>(operand());
    place.is_let = is_let_property(*definition);
  } else if (definition->is(Op::ref_tail_addr)) {
    const Place buffer = operand();
    const Instruction* call = buffer.base.value->defined_by(Op::apply);
    if (call && operation_of(*call) == Operation::Literal) place.root = Place::Root::Local;
  } else if (definition->is(Op::project_box)) {
    const Place box = operand();
    if (box.root == Place::Root::Value && box.steps.empty() &&
        (box.base.value->is_function_argument() || box.base.value->defined_by(Op::alloc_box))) {
      return {.root = Place::Root::Captured, .base = box.base};
    }
  } else if (definition->is(Op::global_addr)) {
    place.name = definition->symbol();
  } else if (definition->is(Op::pointer_to_address)) {
    const Instruction* call = definition->operand()->defined_by(Op::apply);
    if (call && call->direct_callee()) place.name = addressed_global(*call->direct_callee());
  }
  if (place.root == Place::Root::Unknown && !place.name.empty()) {
    const auto& globals = definition->function().module().globals;
    place.root = Place::Root::Global;
    place.is_let = globals.contains(place.name) && globals.at(place.name).is_let;
  }
  return place;
}

Place Places::of_yield(FrameValue address) {
  Instruction& call = *address.value->definition();
  const Steps steps = subscript_steps(call, address.frame);
  if (!steps.empty()) return of_address({call.arguments().back(), address.frame}).then(steps);
  const std::vector<Parameter>& yields = call.callee_type().yields;
  const uint32_t index = address.value->index();
  if (index >= yields.size()) return {.base = address};
  if (const Frame* frame = enter(call, address.frame)) {
    std::vector<Block*> yielding = frame->callee->blocks();
    std::erase_if(yielding, [](const Block* block) { return !block->terminator()->is(Op::yield); });
    if (yielding.size() == 1)
      return of_address({yielding.front()->terminator()->operand(index), frame});
  }
  const bool is_exclusive = yields[index].convention == Convention::Inout;
  return {.root = is_exclusive ? Place::Root::Argument : Place::Root::Unknown, .base = address};
}

Steps Places::subscript_steps(Instruction& subscript, const Frame* frame) {
  const Operation operation = operation_of(subscript);
  if (operation < Operation::GetElement) return {};
  const bool is_array = operation <= Operation::ModifyElement;
  const FrameValue index = {index_of(subscript), frame};
  Step step = {
      .kind = is_array ? Step::Kind::Element : Step::Kind::Entry,
      .index = std::make_shared<Place>(is_array ? of_value(index) : contents(index, &subscript)),
      .origin = &subscript,
      .frame = frame};
  for (const Type type : subscript.substitutions()) step.types.push_back(outer_type(type, frame));
  if (operation != Operation::GetDefault && operation != Operation::ModifyDefault) return {step};
  return {step, {Step::Kind::Payload, std::string(kSome), nullptr, {}, &subscript, frame}};
}

std::optional<std::pair<Step, Value*>> Places::projection(FrameValue part) {
  const auto [value, frame] = part;
  Instruction* source = value->definition();
  if (!source) {
    const Block* from = value->is_argument() ? value->block()->single_predecessor() : nullptr;
    if (!from || !from->terminator()->is(Op::switch_enum)) return std::nullopt;
    source = from->terminator();
    const std::string_view member = case_of(*source, value->block());
    if (member.empty()) return std::nullopt;
    return {{payload_step(member, value, source->operand(), value->block()->first(), frame),
             source->operand()}};
  }
  Step step = {.kind = Step::Kind::Field, .origin = source, .frame = frame};
  switch (source->op) {
    case Op::struct_extract: step.name = source->member(); break;
    case Op::tuple_extract: step.name = source->literal(); break;
    case Op::destructure_tuple: step.name = std::to_string(value->index()); break;
    case Op::destructure_struct: {
      const Declaration* declared =
          source->function().module().types.declaration(source->operand()->type.name());
      if (!declared || declared->fields.size() != source->results().size()) return std::nullopt;
      step.name = declared->name + "." + declared->fields[value->index()].name;
      break;
    }
    case Op::unchecked_enum_data:
      step = payload_step(source->member(), value, source->operand(), source, frame);
      break;
    default: return std::nullopt;
  }
  return {{step, source->operand()}};
}

Place Places::of_value(FrameValue value) {
  value = bound(value);
  Instruction* definition = value.value->definition();
  if (definition && is_same_value_as_operand(*definition)) {
    Place place = of_value({definition->operand(), value.frame});
    place.is_upcast |= definition->is(Op::upcast);
    return place;
  }
  if (const auto part = projection(value))
    return of_value({part->second, value.frame}).then({part->first});
  if (definition && (definition->is(Op::load) || definition->is(Op::load_borrow)))
    return contents({definition->operand(), value.frame}, definition);
  const Frame* frame =
      definition && definition->is(Op::apply) ? enter(*definition, value.frame) : nullptr;
  if (const Instruction* exit = frame ? only_return(*frame->callee) : nullptr) {
    Place result = of_value({exit->operand(), frame});
    const bool has_name = result.root == Place::Root::Global || result.object;
    if (has_name || !is_within(result.base.frame, frame)) return result;
  }
  return {.root = Place::Root::Value, .base = value};
}

Place Places::contents(FrameValue address, Instruction* reader) {
  Place place = of_address(address);
  place.read_by = reader;
  place.read_in = address.frame;
  const auto [slot, frame] = place.base;
  if (!slot->defined_by(Op::alloc_stack) || !is_within(address.frame, frame)) return place;
  Instruction* initializer = only_initializer(slot);
  for (const Frame* inner = address.frame; inner != frame; inner = inner->parent)
    reader = inner->call;
  if (!initializer ||
      !initializer->function().control_flow().dominates(initializer->block(), reader->block())) {
    return place;
  }
  if (initializer->is(Op::store) || initializer->is(Op::store_borrow))
    return of_value({initializer->source(), frame}).then(place.steps);
  if (initializer->is(Op::copy_addr))
    return contents({initializer->source(), frame}, initializer).then(place.steps);
  const Operation operation = operation_of(*initializer);
  if (operation != Operation::GetElement && operation != Operation::GetEntry) return place;
  return of_value({initializer->arguments().back(), frame})
      .then(subscript_steps(*initializer, frame))
      .then(place.steps);
}

Function* Places::find_callee(FrameValue callee, std::vector<FrameValue>& arguments) const {
  while (true) {
    callee = bound(callee);
    const Instruction* definition = callee.value->definition();
    if (!definition) return nullptr;
    const Module& module = definition->function().module();
    switch (definition->op) {
      case Op::function_ref: return module.find_function(definition->symbol());
      case Op::class_method: return method_without_overrides(module, definition->member());
      case Op::partial_apply:
        for (Value* capture : definition->arguments()) arguments.push_back({capture, callee.frame});
        break;
      case Op::thin_to_thick_function:
      case Op::convert_function:
      case Op::convert_escape_to_noescape:
      case Op::mark_dependence: break;
      default:
        if (!is_same_value_as_operand(*definition)) return nullptr;
    }
    callee.value = definition->operand();
  }
}

const Frame* Places::enter(Instruction& call, const Frame* frame) {
  if (is_library_call(call)) return nullptr;
  std::vector<FrameValue> arguments;
  for (Value* argument : call.arguments()) arguments.push_back({argument, frame});
  Function* callee = find_callee({call.callee(), frame}, arguments);
  return enter_function(call, frame, callee, std::move(arguments));
}

const Frame* Places::enter_closure(Instruction& call, const Frame* frame, Value* closure) {
  std::vector<FrameValue> captures;
  Function* callee = find_callee({closure, frame}, captures);
  return enter_function(call, frame, callee, std::move(captures));
}

const Frame* Places::enter_function(Instruction& call, const Frame* frame, Function* callee,
                                    std::vector<FrameValue> last_arguments) {
  // Other code runs while an async function starts and ends.
  if (!callee || !callee->has_body() || !callee->is_ossa() || callee->signature().has("@async") ||
      callee->has("dynamically_replacable")) {
    return nullptr;
  }
  int depth = 0;
  for (const Frame* outer = frame; outer; outer = outer->parent) {
    if (outer->callee == callee || ++depth == kMaxCallDepth) return nullptr;
  }
  const size_t count = callee->entry()->arguments().size();
  if (last_arguments.size() > count) return nullptr;
  last_arguments.insert(last_arguments.begin(), count - last_arguments.size(), FrameValue());
  const Frame entered = {&call, frame, callee, std::move(last_arguments)};
  const Frame& known = frames_.try_emplace({&call, frame, callee}, entered).first->second;
  return known.arguments == entered.arguments ? &known : nullptr;
}

bool Places::is_private(const Place& place) {
  if (place.root == Place::Root::Value) return true;
  if (place.root != Place::Root::Local && place.root != Place::Root::Argument) return false;
  const auto [entry, is_new] = escapes_.try_emplace(place.base.value);
  if (is_new) entry->second = has_escaping_use(place.base.value);
  return !entry->second;
}

bool Places::may_overlap(const Place& first, const Place& second) {
  if (first.root == Place::Root::Unknown || second.root == Place::Root::Unknown)
    return !is_private(first) && !is_private(second);
  if (first.root != second.root) return false;
  if (first.name.empty() ? first.base != second.base : first.name != second.name) return false;
  for (size_t at = 0; at < std::min(first.steps.size(), second.steps.size()); ++at) {
    const Step& mine = first.steps[at];
    const Step& theirs = second.steps[at];
    if (mine.kind != theirs.kind || mine.kind == Step::Kind::Unknown) return true;
    if (bare_name(mine) != bare_name(theirs)) return mine.kind != Step::Kind::Field;
  }
  return true;
}

}  // namespace whittle::sil::owners
