#include "sil/opt/owners/emptier.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "sil/opt/owners/library.h"
#include "sil/opt/owners/paths.h"

namespace whittle::sil::owners {
namespace {

/// Two new blocks between `head`, which lacks its terminator, and the instruction that followed it.
struct Diamond {
  explicit Diamond(Instruction* position) : head(position->block()) {
    Block* rest = head->split_before(position);
    for (Instruction** arm : {&taken, &skipped})
      *arm = Builder::at_end(head->function().add_block()).locate_at(position).br(rest);
  }

  void branch(std::string_view text, Value* operand) const {
    Builder::at_end(head).locate_at(taken).emit(text, {operand},
                                                {taken->block(), skipped->block()});
  }

  Block* head;
  Instruction* taken = nullptr;  ///< The terminator of each arm.
  Instruction* skipped = nullptr;
};

Value* field_address(Builder& builder, Value* address, const Step& step) {
  return builder.value(step.is_of_tuple() ? "tuple_element_addr %0, " + step.name
                                          : "struct_element_addr %0, #" + step.name,
                       {address});
}

Value* payload_address(Builder& builder, Value* address, const Step& step) {
  return builder.value("unchecked_take_enum_data_addr %0, #" + step.name, {address});
}

Value* call(Builder& builder, const LibraryFunction& callee, const Builder::Values& arguments,
            const Step& step) {
  return builder.apply(callee.reference(builder), arguments, spell_substitutions(step.types));
}

Instruction* begin_modify(Builder& builder, const LibraryFunction& callee, Builder::Values operands,
                          const Step& step) {
  const std::string text =
      fmt::format("begin_apply %0{}({}) : ${}", spell_substitutions(step.types),
                  Builder::operand_list(operands.size(), 1), callee.type);
  operands.insert(operands.begin(), callee.reference(builder));
  return builder.emit(text, operands);
}

void end_modify(Instruction* modify, Instruction* position) {
  Builder::before(position).emit("end_apply %0 as $()", {modify->results().back()});
}

/// Branches on an optional index, and returns the index that the taken arm gets.
Value* unwrap_index(const Diamond& diamond, Value* optional, const Step& entry) {
  TypeTable& types = diamond.head->function().module().types;
  const Type type = types.get(fmt::format("Dictionary{}.Index", spell_substitutions(entry.types)));
  Value* index = diamond.taken->block()->add_argument(type, Ownership::None);
  diamond.branch(
      "switch_enum %0, case #Optional.some!enumelt: bb0, case #Optional.none!enumelt: bb1",
      optional);
  return index;
}

Value* root_address(const Place& place, Value* object, Builder& builder) {
  Value* base = place.base.value;
  const Instruction* definition = base->definition();
  switch (place.root) {
    case Place::Root::Value: return object;
    case Place::Root::Captured:
      return base->type.is_address() ? base : builder.value("project_box %0, 0", {object});
    case Place::Root::Property:
      return builder.value(fmt::format("ref_element_addr %0, #{}", place.name), {object});
    case Place::Root::Global: {
      const std::string_view type = definition->types.back().text();
      if (definition->is(Op::global_addr))
        return builder.value(fmt::format("global_addr @{} : ${}", place.name, type));
      const Function& addressor = *definition->operand()->definition()->direct_callee();
      return builder.value(fmt::format("pointer_to_address %0 to [strict] ${}", type),
                           {builder.apply(builder.function_ref(addressor), {})});
    }
    default: return base;
  }
}

/// Keeps swiftc from putting a variable in a register at first, by taking its address where it
/// ends. Of a value that goes around a loop, swiftc 6.3 may delay the release to the loop's last
/// call, and so past the mutation.
void keep_in_memory(const Place& place, const Instruction* position) {
  Value* slot = place.base.value;
  if (place.base.frame || !slot->defined_by(Op::alloc_stack) ||
      std::ranges::any_of(place.steps, &Step::is_subscript)) {
    return;
  }
  const auto stretch = instructions_between(slot->definition(), position);
  if (stretch && std::ranges::count(*stretch, position) == 0) return;
  for (const Use use : std::vector(slot->uses())) {
    const bool is_end = use.user->is(Op::destroy_addr) || (use.index == 0 && use.user->has("take"));
    if (!is_end) continue;
    Builder builder = Builder::before(use.user);
    Value* address = slot;
    for (const Step& step : place.steps) {
      if (step.kind != Step::Kind::Field) break;
      address = field_address(builder, address, step);
    }
    Value* pointer = builder.value("address_to_pointer %0 to $Builtin.RawPointer", {address});
    builder.emit("fix_lifetime %0",
                 {builder.value("pointer_to_address %0 to $*Builtin.Int64", {pointer})});
  }
}

}  // namespace

void Emptier::empty(const Route& route, Type container, Instruction* position) {
  keep_in_memory(route.place, position);
  container_ = container;
  empty_case_ = route.empty_case;
  Value* address = route.access;
  if (!address) {
    Builder builder = Builder::before(position);
    Value* object = route.start;
    if (object) object = until_done("end_borrow %0", builder.begin_borrow(object));
    for (size_t at = 0; at < route.objects.size(); ++at) {
      const Place& place = route.objects[at];
      object = read(place, root_address(place, object, builder), builder);
      if (!place.is_upcast) continue;
      const Place& next = at + 1 < route.objects.size() ? route.objects[at + 1] : route.place;
      const Type type = outer_type(next.base.value->definition()->operand()->type, next.base.frame);
      object = builder.value(fmt::format("upcast %0 to ${}", type.text()), {object});
    }
    // The program's own store checks exclusivity, before any code can see this one.
    address =
        until_done("end_access %0", builder.value("begin_access [modify] [static] %0",
                                                  {root_address(route.place, object, builder)}));
  }
  empty_at(address, Rest(route.place.steps).subspan(route.depth), position);
  for (const auto& [end, value] : ends_ | std::views::reverse)
    Builder::before(position).emit(end, {value});
  ends_.clear();
}

Value* Emptier::until_done(const char* end, Value* value) {
  ends_.emplace_back(end, value);
  return value;
}

Value* Emptier::read(const Place& place, Value* root, Builder& builder) {
  bool is_address = place.root != Place::Root::Value;
  Value* at = root;
  const auto load = [&] {
    if (is_address) at = until_done("destroy_value %0", builder.value("load [copy] %0", {at}));
  };
  for (const Step& step : place.steps) {
    if (step.kind == Step::Kind::Element) {
      load();
      Value* slot = builder.value(fmt::format("alloc_stack ${}", step.types.front().text()));
      until_done("destroy_addr %0", until_done("dealloc_stack %0", slot));
      call(builder, element_accessors(*step.origin).get, {slot, element_index(step), at}, step);
      at = slot;
      is_address = true;
    } else if (is_address) {
      at = step.is_optional() ? payload_address(builder, at, step)
                              : field_address(builder, at, step);
    } else {
      const char* extract = step.is_optional()   ? "unchecked_enum_data %0, #"
                            : step.is_of_tuple() ? "tuple_extract %0, "
                                                 : "struct_extract %0, #";
      at = builder.value(extract + step.name, {at});
    }
  }
  load();
  return until_done("end_borrow %0", builder.begin_borrow(at));
}

Value* Emptier::element_index(const Step& step) const {
  return places_.bound({index_of(*step.origin), step.frame}).value;
}

void Emptier::empty_at(Value* address, Rest steps, Instruction* position) {
  Builder builder = Builder::before(position);
  if (steps.empty()) {
    Value* empty =
        empty_case_.empty() ? make_empty(builder, container_) : builder.value(empty_case_);
    builder.emit("store %0 to [assign] %1", {empty, address});
    return;
  }
  const Step& step = steps.front();
  if (step.kind == Step::Kind::Payload) {
    empty_payload(address, steps, position);
  } else if (step.kind == Step::Kind::Entry) {
    empty_entry(address, steps, position);
  } else if (step.kind == Step::Kind::Element) {
    Instruction* modify = begin_modify(builder, element_accessors(*step.origin).modify,
                                       {element_index(step), address}, step);
    empty_at(modify->result(), steps.subspan(1), position);
    end_modify(modify, position);
  } else {
    empty_at(field_address(builder, address, step), steps.subspan(1), position);
  }
}

void Emptier::empty_payload(Value* address, Rest steps, Instruction* position) {
  const Step& step = steps.front();
  const Diamond diamond(position);
  diamond.branch(fmt::format("switch_enum_addr %0, case #{}: bb0, default bb1", step.name),
                 address);
  Builder taking = Builder::before(diamond.taken);
  if (step.is_optional()) {
    empty_at(payload_address(taking, address, step), steps.subspan(1), diamond.taken);
    return;
  }
  // Projecting the payload of another enum may clear its tag, so a copy is taken apart and rebuilt.
  Value* copy = taking.value(fmt::format("alloc_stack ${}", step.types.back().text()));
  Value* payload = taking.value(fmt::format("alloc_stack ${}", step.types.front().text()));
  taking.emit("copy_addr %0 to [init] %1", {address, copy});
  taking.emit("copy_addr [take] %0 to [init] %1", {payload_address(taking, copy, step), payload});
  empty_at(payload, steps.subspan(1), diamond.taken);
  Builder restoring = Builder::before(diamond.taken);
  restoring.emit("copy_addr [take] %0 to [init] %1",
                 {payload, restoring.value("init_enum_data_addr %0, #" + step.name, {copy})});
  restoring.emit("inject_enum_addr %0, #" + step.name, {copy});
  restoring.emit("copy_addr [take] %0 to %1", {copy, address});
  restoring.emit("dealloc_stack %0", {payload});
  restoring.emit("dealloc_stack %0", {copy});
}

void Emptier::empty_entry(Value* address, Rest steps, Instruction* position) {
  const Step& step = steps.front();
  Value* optional = entry_index(step);
  const Diamond diamond(position);
  Value* index = unwrap_index(diamond, optional, step);
  Builder builder = Builder::before(diamond.taken);
  Instruction* values = begin_modify(builder, kModifyValues, {address}, step);
  Instruction* value = begin_modify(builder, kModifyValue, {index, values->result()}, step);
  // The next step unwraps the entry, as the index has done.
  empty_at(value->result(), steps.subspan(2), diamond.taken);
  end_modify(value, diamond.taken);
  end_modify(values, diamond.taken);
}

/// Makes the getter go by way of an index, so that the key is hashed no more often than before.
Value* Emptier::entry_index(const Step& step) {
  Instruction* getter = step.origin;
  Value*& optional = entry_indices_[getter];
  if (optional) return optional;
  const bool has_default = operation_of(*getter) == Operation::GetDefault;
  Value* result = getter->arguments().front();
  Value* dictionary = getter->arguments().back();
  Builder finding = Builder::before(getter);
  optional = call(finding, kIndexForKey, {index_of(*getter), dictionary}, step);

  const Diamond diamond(getter);
  Value* index = unwrap_index(diamond, optional, step);
  Builder found = Builder::before(diamond.taken);
  Builder missing = Builder::before(diamond.skipped);
  Value* values = call(found, kGetValues, {dictionary}, step);
  Value* destination =
      has_default ? result
                  : found.value("init_enum_data_addr %0, #Optional.some!enumelt", {result});
  call(found, kGetValue, {destination, index, values}, step);
  found.destroy_value(values);
  if (has_default) {
    missing.emit(fmt::format("apply %0(%1) : $@noescape @callee_guaranteed @substituted <τ_0_0> "
                             "() -> @out τ_0_0 for <{}>",
                             step.types.back().text()),
                 {getter->arguments()[2], result});
  } else {
    found.emit("inject_enum_addr %0, #Optional.some!enumelt", {result});
    missing.emit("inject_enum_addr %0, #Optional.none!enumelt", {result});
  }
  getter->result()->replace_all_uses_with(Builder::before(getter).tuple({}));
  getter->erase();
  return optional;
}

}  // namespace whittle::sil::owners
