#include "sil/autodiff/leaves.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "sil/ir/standard_types.h"

namespace whittle::sil::autodiff {
namespace {

/// Bounds the search in a generic type that contains ever larger instances of itself.
constexpr size_t kMaxTypeLength = 4096;

constexpr std::string_view kContainers[] = {"Array", "ArraySlice", "Optional"};
constexpr std::string_view kRanges[] = {"Range", "ClosedRange", "StrideTo", "StrideThrough",
                                        "PartialRangeFrom"};
/// Views of the sequences that are their generic arguments.
constexpr std::string_view kViews[] = {
    "IndexingIterator",      "EnumeratedSequence", "EnumeratedSequence.Iterator", "Zip2Sequence",
    "Zip2Sequence.Iterator", "ReversedCollection", "ReversedCollection.Iterator", "Slice",
    "DropFirstSequence",     "PrefixSequence",     "PrefixSequence.Iterator"};

bool is_named(Type type, std::span<const std::string_view> names) {
  return type.kind() == TypeKind::Nominal && !type.elements().empty() &&
         std::ranges::find(names, type.name()) != names.end();
}

bool is_integer(Type type) {
  return type.text().starts_with("Builtin.Int") ||
         standard_scalar_storage(type.text()).starts_with("Builtin.Int");
}

}  // namespace

bool is_scalar(Type type) {
  const std::string_view text = type.object().text();
  return text == "Double" || text == "Float" || text == "Builtin.FPIEEE64" ||
         text == "Builtin.FPIEEE32";
}

bool is_library_sequence(Type type) {
  if (is_named(type, kViews)) return std::ranges::all_of(type.elements(), is_library_sequence);
  return is_named(type, kRanges) || (is_named(type, kContainers) && type.name() != "Optional");
}

bool can_shadow_sequence(Type type) {
  if (is_named(type, kViews)) return std::ranges::all_of(type.elements(), can_shadow_sequence);
  return is_named(type, kRanges) ? is_integer(type.elements().front()) : is_library_sequence(type);
}

Value* zero_scalar(Builder& builder, Type type) {
  const std::string_view storage = standard_scalar_storage(type.text());
  Value* zero =
      builder.value(fmt::format("float_literal ${}, 0x0", storage.empty() ? type.text() : storage));
  return storage.empty() ? zero : builder.structure(type, {zero});
}

Leaves::Leaves(Module& module) : module_(module) {
  for (Function* function : module.functions()) {
    if (!function->has_body()) continue;
    for (const Instruction* instruction : function->instructions()) {
      if (!instruction->is(Op::struct_extract) && !instruction->is(Op::struct_element_addr)) {
        continue;
      }
      if (!instruction->result()->type_is_exact) continue;
      field_types_[{instruction->operand()->type.object().text(), instruction->field()}] =
          instruction->result()->type.object();
    }
  }
}

const Declaration* Leaves::structure(Type type) const {
  if (type.kind() != TypeKind::Nominal) return nullptr;
  const Declaration* declared = module_.types.declaration(type.name());
  const bool is_struct = declared && declared->kind == Declaration::Kind::Struct;
  return is_struct && !declared->is_noncopyable ? declared : nullptr;
}

std::vector<Type> Leaves::parts(Type type) {
  if (type.text().size() > kMaxTypeLength) return {};
  if (const Declaration* declared = structure(type)) {
    std::vector<Type> fields;
    for (const Field& field : declared->fields) {
      const auto seen = field_types_.find({type.text(), field.name});
      fields.push_back(seen != field_types_.end() ? seen->second
                                                  : module_.types.field_type(type, field.name));
      if (no_derivative_.contains(*declared, field)) fields.back() = module_.types.get("Int");
    }
    return fields;
  }
  if (module_.types.declaration(type.name())) return {};
  if (type.kind() == TypeKind::Tuple || is_named(type, kContainers) || is_named(type, kViews)) {
    return {type.elements().begin(), type.elements().end()};
  }
  return {};
}

Type Leaves::find_part(Type type, bool (Leaves::*test)(Type) const) {
  std::vector<Type> pending = {type.object()};
  std::set<std::string_view> seen;
  while (!pending.empty()) {
    const Type part = pending.back() ? pending.back() : module_.types.get("_");
    pending.pop_back();
    if (!seen.insert(part.text()).second) continue;
    if ((this->*test)(part)) return part;
    std::ranges::copy(parts(part), std::back_inserter(pending));
  }
  return {};
}

bool Leaves::is_leaf(Type type) const { return is_scalar(type) && !structure(type); }

bool Leaves::is_other(Type type) const {
  return !is_scalar(type) && type.kind() != TypeKind::Tuple && !structure(type) &&
         !is_named(type, kContainers);
}

bool Leaves::is_hidden(Type type) const {
  if (type.text().size() > kMaxTypeLength) return true;
  if (type.kind() == TypeKind::Tuple || structure(type) || is_named(type, kContainers)) {
    return false;
  }
  const std::string_view text = type.text();
  const bool is_plain = text == "String" || text == "Character" || text == "Range<Int>";
  if (is_scalar(type) || is_integer(type) || (is_plain && !module_.types.is_declared(type.name())))
    return false;
  const Declaration* declared = module_.types.declaration(type.name());
  return !declared || declared->kind != Declaration::Kind::Enum ||
         std::ranges::any_of(declared->fields, [](const Field& f) { return !f.type.empty(); });
}

bool Leaves::has_any(Type type) {
  const auto [entry, is_new] = has_any_.try_emplace(type.object().text());
  if (is_new) entry->second = static_cast<bool>(find_part(type, &Leaves::is_leaf));
  return entry->second;
}

void Leaves::require_differentiable(Type type, const SourceLocation& place) {
  if (const Type hidden = find_part(type, &Leaves::is_hidden)) {
    fail(place,
         fmt::format("cannot differentiate the type '{}'{}; use Float, Double, and structs, "
                     "tuples and arrays of them",
                     type.text(),
                     hidden == type ? "" : fmt::format(", which holds '{}'", hidden.text())));
  }
  if (!has_any(type)) {
    fail(place, fmt::format("cannot differentiate the type '{}': it holds no Float or Double",
                            type.text()));
  }
}

Value* Leaves::project(Builder& builder, Value* address, Type type, size_t index) const {
  const Declaration* declared = structure(type);
  return builder.value(declared ? fmt::format("struct_element_addr %0, #{}.`{}`", type.name(),
                                              declared->fields[index].name)
                                : fmt::format("tuple_element_addr %0, {}", index),
                       {address});
}

Function* Leaves::walk(Type type, const SourceLocation& place, Visit visit) {
  Function*& function = walks_[{type.text(), visit}];
  if (function) return function;
  function = declare(module_, "walk",
                     {.parameters = {{Convention::Inout, type},
                                     {Convention::Inout, module_.types.get("_Cursor")}}});
  const Values arguments = begin_body(*function);
  Value* cursor = arguments[1];
  Builder builder = Builder::at_end(function->entry());

  std::vector<std::pair<Value*, Type>> pending = {{arguments[0], type}};
  while (!pending.empty()) {
    const auto [address, part] = pending.back();
    pending.pop_back();
    if (!has_any(part)) continue;
    if (is_scalar(part)) {
      call_runtime(builder, fmt::format("visit_{}", part.text()), {address, cursor});
    } else if (is_named(part, kContainers)) {
      const Type element = part.elements().front();
      Value* closure = walk_closure(builder, element, place, visit);
      call_runtime(builder, fmt::format("visit_{}", part.name()), {address, cursor, closure},
                   {element});
      builder.destroy_value(closure);
    } else if (is_named(part, kViews) && !structure(part)) {
      fail(place,
           fmt::format("cannot differentiate this use of '{}'; make an Array of it", part.text()));
    } else {
      const Declaration* declared = structure(part);
      const std::vector<Type> fields = parts(part);
      for (size_t index = fields.size(); index-- > 0;) {
        if (visit == Visit::Variables && declared && declared->fields[index].is_let) continue;
        pending.emplace_back(project(builder, address, part, index), fields[index]);
      }
    }
  }
  return_nothing(builder);
  return function;
}

Value* Leaves::walk_closure(Builder& builder, Type type, const SourceLocation& place, Visit visit) {
  return make_closure(builder, *walk(type, place, visit), {},
                      fmt::format("@callee_guaranteed @substituted <τ_0_0> (@inout τ_0_0, @inout "
                                  "_Cursor) -> () for <{}>",
                                  type.text()));
}

void Leaves::clear(Builder& builder, Value* address, const SourceLocation& place) {
  const Type type = address->type.object();
  if (!has_any(type)) return;
  if (is_scalar(type)) {
    initialize(builder, address, zero_scalar(builder, type));
    return;
  }
  Value* cursor = allocate(builder, module_.types.get("_Cursor"));
  builder.emit("store %0 to [init] %1", {call_runtime(builder, "clearing_cursor", {}), cursor});
  call(builder, *walk(type, place), {address, cursor});
  destroy_at(builder, cursor);
  deallocate(builder, cursor);
}

void Leaves::copy_all_but_leaves(Builder& builder, Value* model, Value* target,
                                 const SourceLocation& place) {
  std::vector<std::tuple<Value*, Value*, Type>> pending = {{model, target, model->type.object()}};
  while (!pending.empty()) {
    const auto [from, to, type] = pending.back();
    pending.pop_back();
    if (!has_any(type)) {
      builder.emit("copy_addr %0 to %1", {from, to});
    } else if (is_named(type, kContainers) && has_other_parts(type)) {
      Value* closure = walk_closure(builder, type, place);
      call_runtime(builder, "reshape", {to, from, closure}, {type});
      builder.destroy_value(closure);
    } else if (has_other_parts(type)) {
      const std::vector<Type> fields = parts(type);
      for (size_t index = 0; index < fields.size(); ++index) {
        pending.emplace_back(project(builder, from, type, index), project(builder, to, type, index),
                             fields[index]);
      }
    }
  }
}

}  // namespace whittle::sil::autodiff
