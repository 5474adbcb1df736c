#include "sil/ownership/memory.h"

#include <algorithm>

namespace whittle::sil {
namespace {

Access argument_access(const Instruction& call, Convention convention) {
  if (call.is(Op::partial_apply) && convention != Convention::InGuaranteed) {
    return convention == Convention::In && !call.has("on_stack") ? Access::Write : Access::Escape;
  }
  // A closure on the heap takes its indirect captures, whatever their convention.
  if (call.is(Op::partial_apply) && !call.has("on_stack")) return Access::Write;
  const bool only_reads =
      convention == Convention::InGuaranteed || convention == Convention::PackGuaranteed;
  return only_reads ? Access::Read : Access::Write;
}

}  // namespace

bool projects_address(Use use) {
  switch (use.user->op) {
    case Op::store_borrow:
    case Op::tuple_pack_element_addr: return use.index == 1;
    case Op::struct_element_addr:
    case Op::tuple_element_addr:
    case Op::index_addr:
    case Op::tail_addr:
    case Op::vector_base_addr:
    case Op::unchecked_addr_cast:
    case Op::begin_access:
    case Op::init_enum_data_addr:
    case Op::unchecked_take_enum_data_addr:
    case Op::init_existential_addr:
    case Op::open_existential_addr:
    case Op::project_block_storage:
    case Op::mark_dependence:
    case Op::mark_uninitialized:
    case Op::mark_unresolved_non_copyable_value:
    case Op::copyable_to_moveonlywrapper_addr:
    case Op::moveonlywrapper_to_copyable_addr:
    case Op::drop_deinit: return use.index == 0;
    default: return false;
  }
}

Access address_access(Use use) {
  const Instruction& user = *use.user;
  if (user.is_apply()) {
    return use.index == 0 ? Access::Escape
                          : argument_access(user, user.parameter_of(use.index).convention);
  }
  switch (user.op) {
    case Op::debug_value:
    case Op::end_access:
    case Op::ignored_use:
    case Op::mark_dependence:
    case Op::witness_method: return Access::None;
    case Op::load_borrow:
    case Op::select_enum_addr:
    case Op::switch_enum_addr:
    case Op::value_metatype:
    case Op::existential_metatype:
    case Op::fix_lifetime: return Access::Read;
    case Op::load:
    case Op::load_weak:
    case Op::load_unowned: return user.has("take") ? Access::Write : Access::Read;
    case Op::copy_addr:
    case Op::explicit_copy_addr:
      return use.index == 0 && !user.has("take") ? Access::Read : Access::Write;
    case Op::checked_cast_addr_br:
      return use.index == 0 && user.syntax.starts_with("copy_on_success") ? Access::Read
                                                                          : Access::Write;
    case Op::yield:
      return argument_access(user, user.function().signature().yields[use.index].convention);
    case Op::store:
    case Op::store_weak:
    case Op::store_unowned:
    case Op::assign:
    case Op::end_borrow:
    case Op::destroy_addr:
    case Op::dealloc_stack:
    case Op::inject_enum_addr:
    case Op::deinit_existential_addr:
    case Op::is_unique:
    case Op::end_cow_mutation_addr:
    case Op::tuple_addr_constructor:
    case Op::unchecked_ref_cast_addr:
    case Op::unconditional_checked_cast_addr: return Access::Write;
    default: return Access::Escape;
  }
}

AccessPath::AccessPath(Value* address) : base(address) {
  while (Instruction* projection = base->definition()) {
    const uint32_t from = projection->is(Op::tuple_pack_element_addr) ? 1 : 0;
    if (projection->operands().size() <= from || !projects_address({projection, from})) break;
    if (projection->is(Op::struct_element_addr)) {
      fields.push_back(projection->field());
    } else if (projection->is(Op::tuple_element_addr)) {
      fields.push_back(projection->literal());
    } else if (info(projection->op).effect != Effect::Marker) {
      fields.clear();
      is_exact = false;
    }
    base = projection->operand(from);
  }
  std::ranges::reverse(fields);
}

bool AccessPath::is_disjoint_from(const AccessPath& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(fields, other.fields);
  return mine != fields.end() && theirs != other.fields.end();
}

bool AccessPath::contains_or_is_in(const AccessPath& other) const {
  if (is_disjoint_from(other)) return false;
  return (is_exact && fields.size() <= other.fields.size()) ||
         (other.is_exact && other.fields.size() <= fields.size());
}

std::optional<Convention> convention_of(const Value* value) {
  if (!value->is_function_argument()) return std::nullopt;
  return value->block()->function().signature().arguments[value->index()].convention;
}

bool is_private_memory(const Value* base) {
  const std::optional<Convention> convention = convention_of(base);
  return base->defined_by(Op::alloc_stack) || convention == Convention::In ||
         convention == Convention::Inout || convention == Convention::Out;
}

std::vector<Use> writes_through(Value* address) {
  std::vector<Use> writes;
  std::vector<const Value*> pending = {address};
  while (!pending.empty()) {
    const Value* next = pending.back();
    pending.pop_back();
    for (const Use use : next->uses()) {
      const Instruction& user = *use.user;
      if (!projects_address(use)) {
        if (address_access(use) >= Access::Write) writes.push_back(use);
        continue;
      }
      pending.push_back(user.result());
      // Projecting a payload may clear the tag bits in place, except in an Optional.
      const bool leaves_memory = user.is(Op::unchecked_take_enum_data_addr)
                                     ? user.member().starts_with("Optional.")
                                     : info(user.op).effect != Effect::Write;
      if (!leaves_memory || user.syntax.starts_with("mutable_access")) writes.push_back(use);
    }
  }
  return writes;
}

}  // namespace whittle::sil
