#include "sil/opt/owners/glances.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/ir/hidden_types.h"
#include "sil/opt/lifetime_extender.h"
#include "sil/opt/owners/library.h"

namespace whittle::sil::owners {
namespace {

/// What `first` or `last` gives, or the unknown type for a call that is not one on an array.
Type end_element_type(const Instruction& call) {
  const Type container = call.substitutions().front();
  const bool is_array = container.name().find("Array") != std::string_view::npos;
  return is_array ? container.elements().front() : Type();
}

bool is_glance_at_address(Use use) {
  const Instruction& call = *use.user;
  const Operation operation = operation_of(call);
  if ((operation != Operation::IsEmpty && operation != Operation::EndElement) ||
      !is_container(call.substitutions().front(), call.function())) {
    return false;
  }
  return operation == Operation::IsEmpty || is_trivial_in(call.function(), end_element_type(call));
}

/// Clones a call onto other arguments.
Value* call_again(Builder& builder, const Instruction& call, Builder::Values arguments) {
  arguments.insert(arguments.begin(), builder.clone(*call.callee()->definition(), {})->result());
  return builder.clone(call, arguments)->result();
}

void repeat_at_address(Instruction& call, Value* address, Builder& builder) {
  if (operation_of(call) == Operation::IsEmpty) {
    call.result()->replace_all_uses_with(call_again(builder, call, {address}));
  } else {
    Value* slot =
        builder.value(fmt::format("alloc_stack $Optional<{}>", end_element_type(call).text()));
    call.result()->replace_all_uses_with(call_again(builder, call, {slot, address}));
    Value* element = builder.value("load [trivial] %0", {slot});
    builder.emit("dealloc_stack %0", {slot});
    Builder::before(&call).emit("store %0 to [trivial] %1", {element, call.arguments().front()});
  }
  call.erase();
}

}  // namespace

bool is_glance(Use use) {
  const Instruction& user = *use.user;
  if (!user.is(Op::store_borrow) && !user.is(Op::begin_borrow))
    return operation_of(user) == Operation::Count;
  const auto glances = [&](Use inner) {
    return user.is(Op::begin_borrow) ? is_glance(inner) : is_glance_at_address(inner);
  };
  const std::vector<Use>& uses = user.result()->uses();
  return std::ranges::any_of(uses, glances) && std::ranges::all_of(uses, [&](Use inner) {
           return inner.user->is(Op::end_borrow) || glances(inner);
         });
}

void repeat_glance(Use use, Value* container, Instruction* position) {
  Instruction& user = *use.user;
  Builder builder = Builder::before(position);
  if (user.is(Op::apply)) {
    user.result()->replace_all_uses_with(call_again(builder, user, {container}));
    user.erase();
    return;
  }
  erase_ends(user.result());
  for (const Use inner : std::vector(user.result()->uses())) {
    if (user.is(Op::begin_borrow)) {
      repeat_glance(inner, container, position);
      continue;
    }
    const Type type = inner.user->substitutions().front();
    Value* slot = builder.value(fmt::format("alloc_stack ${}", type.text()));
    Value* address = builder.value("store_borrow %0 to %1", {container, slot});
    repeat_at_address(*inner.user, address, builder);
    builder.end_borrow(address);
    builder.emit("dealloc_stack %0", {slot});
  }
  user.erase();
}

}  // namespace whittle::sil::owners
