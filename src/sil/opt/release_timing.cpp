#include "sil/opt/release_timing.h"

#include <algorithm>

#include "sil/ir/hidden_types.h"
#include "sil/ir/module.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"

namespace whittle::sil {
namespace {

/// Bounds the search through fields, which generic types can make endless.
constexpr size_t kMaxTypesVisited = 64;

bool is_silent(Type root, TypeTable& types) {
  // clang-format off
  static constexpr std::string_view kContainers[] = {
      "String", "String.UTF8View", "String.UnicodeScalarView", "String.Iterator", "Substring",
      "Character", "DefaultStringInterpolation", "Optional", "Array", "ArraySlice",
      "ContiguousArray", "Dictionary", "Dictionary.Keys", "Dictionary.Values",
      "Dictionary.Iterator", "Set", "Set.Iterator", "IndexingIterator"};
  // clang-format on
  std::vector<Type> found = {root};
  for (size_t visited = 0; visited < found.size(); ++visited) {
    const Type type = found[visited];
    if (type.is_trivial()) continue;
    if (visited > kMaxTypesVisited) return false;
    std::vector<Type> parts(type.elements().begin(), type.elements().end());
    if (const Declaration* declared = types.declaration(type.name())) {
      const bool is_value =
          declared->kind == Declaration::Kind::Struct || declared->kind == Declaration::Kind::Enum;
      if (!is_value || declared->is_noncopyable) return false;
      parts = types.field_types(type);
    } else if (type.kind() != TypeKind::Tuple &&
               (types.is_declared(type.name()) ||
                std::ranges::find(kContainers, type.name()) == std::end(kContainers))) {
      return false;
    }
    for (const Type part : parts) {
      if (std::ranges::count(found, part) == 0) found.push_back(part);
    }
  }
  return true;
}

bool is_local_memory(Value* address) {
  const Value* base = AccessPath(address).base;
  return base->is_function_argument() || base->defined_by(Op::alloc_stack);
}

}  // namespace

bool is_released_silently(const Value* value) {
  return !value->is_undef() &&
         is_released_silently(value->type.object(), value->block()->function());
}

bool is_released_silently(Type type, const Function& function) {
  return !mentions_hidden_type(type, function) && is_silent(type, function.module().types);
}

bool observes_releases(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::destroy_value:
    case Op::destroy_addr: return !is_released_silently(instruction.operand());
    case Op::store:
      // A deinit may read what a pointer leads to.
      if (instruction.has("trivial")) return !is_local_memory(instruction.destination());
      return instruction.has("assign") && !is_released_silently(instruction.source());
    case Op::copy_value: return instruction.operand()->ownership == Ownership::Unowned;
    case Op::begin_access:
    case Op::end_access:
      // A deinit may touch the same memory, and would then trap or not.
      return instruction.has("dynamic") ||
             (instruction.is(Op::end_access) && instruction.operand()->definition() &&
              instruction.operand()->definition()->has("dynamic"));
    case Op::cond_fail:
    case Op::pointer_to_address:
    case Op::is_unique:
    case Op::begin_cow_mutation: return true;
    case Op::load:
    case Op::load_borrow:
    case Op::select_enum_addr:
    case Op::switch_enum_addr:
    case Op::copy_addr:
      // A deinit may free or change what a pointer leads to.
      return effect_of(instruction) == Effect::Any || !is_local_memory(instruction.operand());
    default: return effect_of(instruction) == Effect::Any;
  }
}

Value* underlying_value(Value* value) {
  while (value->defined_by(Op::copy_value) || value->defined_by(Op::move_value) ||
         value->defined_by(Op::begin_borrow)) {
    value = value->definition()->operand();
  }
  return value;
}

}  // namespace whittle::sil
