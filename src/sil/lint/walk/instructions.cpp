// What each instruction does to the terms of a walk. One that is not listed gives unknown values.

#include <charconv>
#include <cstdlib>

#include "sil/ir/scan.h"
#include "sil/lint/walk/walk.h"

namespace whittle::sil::lint {
namespace {

/// Up to this many elements are destroyed one by one. A longer range may be any.
constexpr int64_t kLongestKnownRange = 16;

/// Whether the result is the first operand under another type or name.
bool passes_on_operand(Op op) {
  switch (op) {
    case Op::address_to_pointer:
    case Op::begin_borrow:
    case Op::borrowed:
    case Op::bridge_object_to_ref:
    case Op::convert_escape_to_noescape:
    case Op::convert_function:
    case Op::copyable_to_moveonlywrapper:
    case Op::copyable_to_moveonlywrapper_addr:
    case Op::drop_deinit:
    case Op::end_cow_mutation:
    case Op::end_init_let_ref:
    case Op::init_existential_ref:
    case Op::mark_dependence:
    case Op::mark_unresolved_non_copyable_value:
    case Op::move_value:
    case Op::moveonlywrapper_to_copyable:
    case Op::moveonlywrapper_to_copyable_addr:
    case Op::moveonlywrapper_to_copyable_box:
    case Op::open_existential_ref:
    case Op::ref_to_raw_pointer:
    case Op::ref_to_unmanaged:
    case Op::ref_to_unowned:
    case Op::thin_to_thick_function:
    case Op::unchecked_addr_cast:
    case Op::unchecked_bitwise_cast:
    case Op::unchecked_ownership_conversion:
    case Op::unchecked_value_cast:
    case Op::unconditional_checked_cast:
    case Op::unmanaged_to_ref:
    case Op::unowned_to_ref:
    case Op::upcast: return true;
    default: return false;
  }
}

Key tuple_key(const Instruction& projection) { return Key::field(projection.literal()); }

int64_t integer_of(const Instruction& literal) {
  const std::string_view digits = literal.literal();
  int64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return literal.types.front().text() == "Builtin.Int1" ? value != 0 : value;
}

bool is_existential(Type type) {
  return type.kind() == TypeKind::Existential || type.object().text() == "Any";
}

/// The words that a value takes at least, counting only the fields whose size is certain.
size_t least_words(TypeTable& types, Type type) {
  const Declaration* declared = types.declaration(type.name());
  if (type.name() == "String") return 2;
  if (type.name() == "Int" || type.name() == "Double" || container_named(type.name()) ||
      (declared && declared->kind == Declaration::Kind::Class)) {
    return 1;
  }
  size_t words = 0;
  if (type.kind() == TypeKind::Tuple || (declared && declared->kind == Declaration::Kind::Struct)) {
    for (const Type field : types.field_types(type)) words += least_words(types, field);
  }
  return words;
}

}  // namespace

void Walk::execute(const Instruction& instruction) {
  if (execute_ownership(instruction) || execute_memory(instruction)) return;
  switch (instruction.op) {
    case Op::apply: {
      Term* result = apply(instruction).value;
      return define(instruction.result(), result ? result : heap_.unknown());
    }
    case Op::begin_apply: return begin_coroutine(instruction);
    case Op::end_apply:
    case Op::abort_apply: return end_coroutine(instruction);
    case Op::destructure_struct:
    case Op::destructure_tuple: return destructure(instruction);
    case Op::cond_fail: return Numbers::assume(term(instruction.operand()), false);
    case Op::debug_value:
      if (has_ownership_) {
        const Value* named = instruction.operand();
        variables_.declare(instruction, named,
                           named->type.is_address() ? address(named) : term(named), heap_.now);
      }
      return;
    case Op::begin_cow_mutation: {
      const Term* slot = heap_.slot(term(instruction.operand()));
      define(instruction.results()[0], numbers_.constant(true));
      define(instruction.results()[1], make_unique(slot, container_named("Array"), {}));
      return;
    }
    default: break;
  }
  Term* result = instruction.results().size() == 1 ? evaluate(instruction) : nullptr;
  for (const Value* value : instruction.results()) define(value, result ? result : heap_.unknown());
  if (has_ownership_ && (instruction.is(Op::alloc_stack) || instruction.is(Op::alloc_box)))
    variables_.declare(instruction, instruction.result(), result, heap_.now);
}

bool Walk::execute_ownership(const Instruction& instruction) {
  const Value* operand = instruction.operands().empty() ? nullptr : instruction.operand();
  switch (instruction.op) {
    case Op::strong_retain:
    case Op::retain_value:
      if (term(operand)->is_counted) note(Overhead::Kind::Retain);
      [[fallthrough]];
    case Op::strong_retain_unowned:
    case Op::unmanaged_retain_value: heap_.retain(term(operand)); return true;
    case Op::copy_value:
    case Op::explicit_copy_value:
    case Op::strong_copy_weak_value:
    case Op::strong_copy_unowned_value:
    case Op::strong_copy_unmanaged_value:
      heap_.retain(term(operand));
      define(instruction.result(), term(operand));
      return true;
    case Op::destroy_value: variables_.end(operand); [[fallthrough]];
    case Op::strong_release:
    case Op::release_value:
    case Op::unmanaged_release_value:
    case Op::destroy_not_escaped_closure: heap_.release(term(operand)); return true;
    case Op::begin_dealloc_ref:
      // The code that follows releases the fields itself.
      term(operand)->owners = 0;
      define(instruction.result(), term(operand));
      return true;
    case Op::retain_value_addr: heap_.retain(heap_.load(address(operand))); return true;
    case Op::release_value_addr: heap_.release(heap_.load(address(operand))); return true;
    case Op::end_borrow:
    case Op::dealloc_stack: variables_.end(operand); return true;
    default: return false;
  }
}

void Walk::vacate(const Term* address) {
  if (has_ownership_) heap_.store(address, heap_.uncounted());
}

bool Walk::execute_memory(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::load:
    case Op::load_weak:
    case Op::load_unowned:
    case Op::load_borrow: {
      const Term* source = address(instruction.operand());
      Term* loaded = heap_.load(source);
      if (instruction.has("copy") || instruction.is(Op::load_weak) ||
          instruction.is(Op::load_unowned))
        heap_.retain(loaded);
      if (instruction.has("take")) vacate(source);
      define(instruction.result(), loaded);
      return true;
    }
    case Op::store:
    case Op::store_borrow: {
      Term* destination = address(instruction.destination());
      Term* stored = term(instruction.source());
      instruction.has("assign") ? heap_.assign(destination, stored)
                                : heap_.store(destination, stored);
      if (instruction.result()) define(instruction.result(), destination);
      return true;
    }
    case Op::store_weak:
    case Op::store_unowned:
      // The walk takes it for a strong reference, as it will release it with its holder.
      heap_.retain(term(instruction.source()));
      heap_.store(address(instruction.destination()), term(instruction.source()));
      return true;
    case Op::copy_addr:
    case Op::explicit_copy_addr: {
      const Term* source = address(instruction.source());
      const Term* destination = address(instruction.destination());
      Term* copied = heap_.load(source);
      instruction.has("take") ? vacate(source) : heap_.retain(copied);
      instruction.has("init") ? heap_.store(destination, copied)
                              : heap_.assign(destination, copied);
      return true;
    }
    case Op::destroy_addr: {
      const Term* destroyed = address(instruction.operand());
      heap_.release(heap_.load(destroyed));
      vacate(destroyed);
      return true;
    }
    case Op::inject_enum_addr: {
      const Term* destination = address(instruction.operand());
      const Term* prepared = heap_.load(destination);
      if (prepared->kind != Term::Kind::Aggregate || prepared->tag != instruction.field())
        heap_.store(destination, heap_.aggregate({}, instruction.field()));
      return true;
    }
    case Op::unconditional_checked_cast_addr:
    case Op::unchecked_ref_cast_addr: cast_in_memory(instruction, true); return true;
    default: return false;
  }
}

void Walk::cast_in_memory(const Instruction& instruction, bool succeeds) {
  const bool takes = instruction.syntax.starts_with("take_on_success")
                         ? succeeds
                         : !instruction.syntax.starts_with("copy_on_success");
  Term* source = heap_.load(address(instruction.source()));
  if (succeeds) {
    const bool opens = is_existential(instruction.source()->type) &&
                       !is_existential(instruction.destination()->type);
    Term* result = opens ? heap_.part(source, Key::payload()) : heap_.unknown();
    if (opens) heap_.retain(result);
    heap_.store(address(instruction.destination()), result);
  }
  if (takes) heap_.release(source);
}

void Walk::destructure(const Instruction& instruction) {
  Term* whole = term(instruction.operand());
  const bool is_struct = instruction.is(Op::destructure_struct);
  if (is_struct && program_.layouts().is_wrapper(instruction.operand()->type.name()))
    return define(instruction.result(), whole);
  for (const Value* result : instruction.results()) {
    const Key key = is_struct ? program_.layouts().fields(instruction)[result->index()]
                              : Key::position(result->index());
    define(result, heap_.part(whole, key));
  }
}

Term* Walk::evaluate(const Instruction& instruction) {
  if (passes_on_operand(instruction.op)) return term(instruction.operand());
  switch (instruction.op) {
    case Op::integer_literal: return numbers_.constant(integer_of(instruction));
    case Op::builtin: return evaluate_builtin(instruction);
    case Op::is_unique: return test_uniqueness(instruction);
    case Op::unchecked_ref_cast: return Heap::object_of(term(instruction.operand()));
    case Op::raw_pointer_to_ref: {
      Term* pointer = term(instruction.operand());
      return pointer->kind == Term::Kind::Address ? pointer->base : pointer;
    }
    case Op::unchecked_trivial_bit_cast:
      if (term(instruction.operand())->is_constant()) return term(instruction.operand());
      // A string that is no literal is taken to have a native buffer, whose flags are all clear.
      return instruction.operand()->type.text() == "Builtin.BridgeObject" &&
                     term(instruction.operand())->is_counted
                 ? numbers_.constant(0)
                 : nullptr;
    case Op::string_literal: return numbers_.literal(instruction.syntax);
    case Op::value_to_bridge_object: {
      // A short string's bytes, or a literal's address.
      Term* bits = term(instruction.operand());
      if (bits->is_counted) bits = heap_.uncounted();
      bits->lineage.size = Size::Small;
      return bits;
    }
    case Op::global_value: return global(instruction.symbol());
    case Op::alloc_box: note(Overhead::Kind::Box); return heap_.unknown();
    case Op::alloc_existential_box: note(Overhead::Kind::Existential); return heap_.unknown();
    case Op::alloc_ref: {
      Term* object = heap_.unknown();
      object->tag = instruction.types.back().name();
      return object;
    }
    default: break;
  }
  if (Term* result = evaluate_aggregate(instruction)) return result;
  if (Term* result = evaluate_address(instruction)) return result;
  return evaluate_function(instruction);
}

Term* Walk::evaluate_aggregate(const Instruction& instruction) {
  Layouts& layouts = program_.layouts();
  const auto operands = instruction.operands();
  std::vector<Part> parts;
  switch (instruction.op) {
    case Op::struct_: {
      if (operands.size() == 1 && layouts.is_wrapper(instruction.types.front().name()))
        return term(operands.front());
      const std::span<const Key> keys = layouts.fields(instruction);
      for (const Value* operand : operands) parts.push_back({keys[parts.size()], term(operand)});
      return heap_.aggregate(std::move(parts));
    }
    case Op::tuple:
      for (const Value* operand : operands)
        parts.push_back({Key::position(parts.size()), term(operand)});
      return heap_.aggregate(std::move(parts));
    case Op::enum_:
      if (!operands.empty())
        parts.push_back({Key::of_case(instruction.field()), term(operands[0])});
      return heap_.aggregate(std::move(parts), instruction.field());
    case Op::struct_extract:
      if (layouts.is_wrapper(Layouts::struct_of(instruction))) return term(operands.front());
      return heap_.part(term(operands.front()), Key::field(instruction.field()));
    case Op::tuple_extract: return heap_.part(term(operands.front()), tuple_key(instruction));
    case Op::unchecked_enum_data: {
      Term* subject = term(operands.front());
      if (subject->tag.empty()) subject->tag = instruction.field();
      return heap_.part(subject, Key::of_case(instruction.field()));
    }
    case Op::select_enum:
    case Op::select_enum_addr: {
      const Term* subject = instruction.is(Op::select_enum) ? term(operands.front())
                                                            : heap_.load(address(operands.front()));
      if (subject->tag.empty()) return nullptr;
      const std::string wanted = "." + std::string(subject->tag) + "!";
      const std::vector<std::string_view> items = split_list(instruction.syntax);
      for (size_t index = 1; index < std::min(items.size(), operands.size()); ++index) {
        if (items[index].find(wanted) != npos || items[index].starts_with("default"))
          return term(operands[index]);
      }
      return nullptr;
    }
    default: return nullptr;
  }
}

Term* Walk::global(std::string_view name) {
  Term*& object = globals_[name];
  if (object) return object;
  object = heap_.given();
  const auto found = program_.module().globals.find(name);
  const Global declared = found == program_.module().globals.end() ? Global() : found->second;
  const bool is_empty_table =
      name == "_swiftEmptyDictionarySingleton" || name == "_swiftEmptySetSingleton";
  if (is_empty_table || name == "_swiftEmptyArrayStorage" || declared.tail_elements > 0) {
    const auto layout = is_empty_table ? Container::Layout::Hashed : Container::Layout::Array;
    heap_.store(count_address(heap_, layout, object),
                numbers_.constant(static_cast<int64_t>(declared.tail_elements)));
    object->is_counted = false;
    object->is_static = true;
  } else if (has_ownership_) {
    variables_.declare_global(declared.display_name, heap_.address(object, Key::field({})));
  }
  return object;
}

Term* Walk::evaluate_address(const Instruction& instruction) {
  const auto base = [&] { return address(instruction.operand()); };
  const auto object = [&] { return Heap::object_of(term(instruction.operand())); };
  switch (instruction.op) {
    case Op::alloc_stack: return heap_.slot();
    case Op::global_addr: return heap_.address(global(instruction.symbol()), Key::field({}));
    case Op::pointer_to_address: return base();
    case Op::project_box: return heap_.address(object(), Key::field({}));
    case Op::begin_access:
      if (instruction.has("dynamic")) note(Overhead::Kind::ExclusivityCheck);
      return base();
    case Op::struct_element_addr:
      if (program_.layouts().is_wrapper(Layouts::struct_of(instruction))) return base();
      return heap_.project(base(), Key::field(instruction.field()));
    case Op::tuple_element_addr: return heap_.project(base(), tuple_key(instruction));
    case Op::ref_tail_addr: return heap_.address(object(), Key::element(numbers_.constant(0)));
    case Op::ref_element_addr: {
      const std::string_view field = instruction.field();
      // A hashed container owns the elements that these point to.
      if (field == kDictionaryKeys || field == kDictionaryValues || field == kSetElements)
        return heap_.slot(heap_.address(object(), Key::element(numbers_.constant(0), field)));
      return heap_.address(object(), Key::field(field));
    }
    case Op::index_addr:
    case Op::index_raw_pointer: {
      const Term* first = base();
      const Key& cell = first->path.front();
      if (first->path.size() > 1 || cell.kind != Key::Kind::Element) return nullptr;
      Term* index = numbers_.add(cell.index, term(instruction.operand(1)));
      return heap_.address(first->base, Key::element(index, cell.name));
    }
    case Op::init_enum_data_addr:
      heap_.store(base(), heap_.aggregate({}, instruction.field()));
      [[fallthrough]];
    case Op::unchecked_take_enum_data_addr:
      return heap_.project(base(), Key::of_case(instruction.field()));
    case Op::init_existential_addr: {
      constexpr size_t kInlineWords = 3;
      const Type payload = instruction.types.back();
      if (least_words(program_.module().types, payload) > kInlineWords)
        note(Overhead::Kind::Existential);
      heap_.store(base(), heap_.aggregate({}, payload.name()));
      return heap_.project(base(), Key::payload());
    }
    case Op::open_existential_addr: return heap_.project(base(), Key::payload());
    default: return nullptr;
  }
}

Term* Walk::evaluate_function(const Instruction& instruction) {
  const Function* function = nullptr;
  switch (instruction.op) {
    case Op::function_ref: function = program_.module().find_function(instruction.symbol()); break;
    case Op::class_method: {
      const std::string_view seen = Heap::object_of(term(instruction.operand()))->tag;
      function = program_.class_method(seen.empty() ? instruction.operand()->type.name() : seen,
                                       instruction.member());
      break;
    }
    case Op::witness_method: {
      std::string_view type;
      if (!instruction.operands().empty()) {
        const Instruction* opening = instruction.operand()->defined_by(Op::open_existential_addr);
        type =
            (opening ? heap_.load(address(opening->operand())) : term(instruction.operand()))->tag;
      }
      function = program_.witness_method(type, instruction.member());
      break;
    }
    case Op::partial_apply: {
      const Term* callee = term(instruction.callee());
      Term* closure = heap_.unknown();
      closure->borrows_cells = instruction.has("on_stack");
      if (!closure->borrows_cells) note(Overhead::Kind::ClosureContext);
      if (callee->cells.empty()) closure->function = callee->function;
      for (const Value* capture : instruction.arguments())
        closure->cells.push_back({Key::capture(closure->cells.size()), term(capture)});
      return closure;
    }
    default: return nullptr;
  }
  Term* reference = heap_.uncounted();
  reference->function = function;
  return reference;
}

Term* Walk::evaluate_builtin(const Instruction& instruction) {
  const std::string_view name = instruction.quoted();
  std::vector<Term*> operands;
  for (const Value* operand : instruction.operands()) operands.push_back(term(operand));
  if (Term* number = numbers_.evaluate(instruction, operands)) return number;

  if ((name == "destroyArray" || name.starts_with("assign")) && operands.size() > 2) {
    const Term* first = address(instruction.operand(1));
    const Term* count = operands.back();
    Term* start = first->path.front().index;
    std::vector<const Term*> range;
    const bool is_known = start && count->is_constant() && count->offset <= kLongestKnownRange;
    for (int64_t step = 0; is_known && step < count->offset; ++step)
      range.push_back(numbers_.add(start, numbers_.constant(step)));
    heap_.forget_cells(first->base, [&](const Key& key) {
      return key.index && (!is_known || std::ranges::count(range, key.index) > 0);
    });
  } else if (name == "copyArray" && operands.size() > 2) {
    Term* target = address(instruction.operand(1))->base;
    target->lineage.doubles = address(instruction.operand(2))->base == target->copied_from;
  } else if (name == "COWBufferForReading" && !operands.empty()) {
    return operands.front();
  } else if (name == "once") {
    // What a variable holds by now is not known, but a constant still has its first value.
    const Function* initializer = program_.initializer_of_constant(instruction);
    if (initializer && globals_.emplace(initializer->name, nullptr).second &&
        should_follow(*initializer)) {
      const uint32_t now = std::exchange(heap_.now, 0);
      const std::vector<Term*> context(initializer->entry()->arguments().size(), heap_.uncounted());
      call(*initializer, context);
      heap_.now = now;
    }
  }
  return nullptr;
}

Term* Walk::test_uniqueness(const Instruction& instruction) {
  Term* reference = address(instruction.operand());
  const Type type = instruction.operand()->type;
  if (type.name() == "Optional") reference = heap_.project(reference, Key::of_case("some"));
  const Term* object = heap_.load(reference);
  if (object->is_counted && !object->is_shared()) {
    make_unique(reference, nullptr, {});
    return numbers_.constant(true);
  }
  // Other copy-on-write types make their copies in code that the walk can run.
  const Container* container = container_on(program_.places().stack_of(heap_.here));
  if (!container) return numbers_.constant(false);
  make_unique(reference, container, {});
  return numbers_.constant(true);
}

}  // namespace whittle::sil::lint
