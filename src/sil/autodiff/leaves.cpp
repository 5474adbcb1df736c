#include "sil/autodiff/leaves.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "sil/autodiff/substitution.h"
#include "sil/autodiff/vectors.h"
#include "sil/autodiff/visits.h"
#include "sil/ir/scan.h"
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

/// A tape holds partial derivatives, which have derivatives in turn where operators nest.
bool is_recording(Type type) { return type.name() == "_Tape" || type.name() == "_Linearization"; }

}  // namespace

bool is_scalar(Type type) {
  const std::string_view text = type.object().text();
  return text == "Double" || text == "Float" || text == "Builtin.FPIEEE64" ||
         text == "Builtin.FPIEEE32";
}

bool is_numeric(Type type) { return is_scalar(type) || is_vector(type); }

bool is_library_sequence(Type type) {
  if (is_named(type, kViews)) return std::ranges::all_of(type.elements(), is_library_sequence);
  return is_named(type, kRanges) || (is_named(type, kContainers) && type.name() != "Optional");
}

bool can_shadow_sequence(Type type) {
  if (is_named(type, kViews)) return std::ranges::all_of(type.elements(), can_shadow_sequence);
  return is_named(type, kRanges) ? is_integer(type.elements().front()) : is_library_sequence(type);
}

Value* zero_of(Builder& builder, Type type) {
  if (is_vector(type)) return make_vector(builder, type, {});
  const std::string_view storage = standard_scalar_storage(type.text());
  Value* zero =
      builder.value(fmt::format("float_literal ${}, 0x0", storage.empty() ? type.text() : storage));
  return storage.empty() ? zero : builder.structure(type, {zero});
}

const Declaration* Leaves::structure(Type type) const {
  return fields_.declared_as(Declaration::Kind::Struct, type);
}

const Declaration* Leaves::enumeration(Type type) const {
  const Declaration* declared = fields_.declared_as(Declaration::Kind::Enum, type);
  const auto has_payload = [](const Field& each) { return !each.type.empty(); };
  return declared && std::ranges::any_of(declared->fields, has_payload) ? declared : nullptr;
}

std::vector<Type> Leaves::parts(Type type) {
  if (type.text().size() > kMaxTypeLength) return {};
  if (structure(type)) return no_derivative_.masked(*structure(type), fields_.of(type));
  if (enumeration(type)) return fields_.of(type);
  if (type.kind() == TypeKind::Box) return {fields_.content_of(type)};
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

bool Leaves::is_leaf(Type type) const {
  return (is_numeric(type) || is_recording(type)) && !module_.types.is_declared(type.name());
}

bool Leaves::is_other(Type type) const {
  return !is_leaf(type) && type.kind() != TypeKind::Tuple && !structure(type) &&
         !is_named(type, kContainers);
}

bool Leaves::is_hidden(Type type) const {
  if (type.text().size() > kMaxTypeLength) return true;
  if (!is_other(type) || type.kind() == TypeKind::Box) return false;
  const std::string_view text = type.text();
  const bool is_plain = text == "String" || text == "Character" || text == "Range<Int>" ||
                        (is_simd(type) && is_integer(type.elements().front()));
  if (is_integer(type) || (is_plain && !module_.types.is_declared(type.name()))) return false;
  return !fields_.declared_as(Declaration::Kind::Enum, type);
}

bool Leaves::has_any(Type type) {
  const auto [entry, is_new] = has_any_.try_emplace(type.object().text());
  if (!is_new) return entry->second;
  fields_.learn_triviality_of(type);
  return entry->second = static_cast<bool>(find_part(type, &Leaves::is_leaf));
}

void Leaves::complete_types(Function& function) {
  const auto complete = [&](Value* value, Type type, bool is_address) {
    // The spelling of a function or a metatype depends on where it is.
    if (!has_any(type) || type.text().find("->") != npos || mentions(type.text(), "Type")) return;
    value->type = is_address ? type.address() : type.object();
    value->type_is_exact = true;
  };
  for (const Instruction* user : function.instructions()) {
    const bool is_copy = user->is(Op::copy_addr);
    if ((is_copy || user->is(Op::store)) && !user->source()->type_is_exact &&
        user->destination()->type_is_exact) {
      complete(user->source(), user->destination()->type, is_copy);
    }
    if (!user->is_apply()) continue;
    const FunctionType& callee = user->callee_type();
    const std::vector<Type> arguments = user->substitutions();
    const Substitution concrete(fields_.conformances(), callee.generic_names, arguments);
    const auto complete_as = [&](Value* value, const Parameter& parameter) {
      if (!value->type_is_exact)
        complete(value, concrete(parameter.type), is_indirect(parameter.convention));
    };
    for (size_t index = 1; index < user->operands().size(); ++index)
      complete_as(user->operand(index), user->parameter_of(index));
    const auto results = user->is(Op::begin_apply) ? callee.yields : callee.direct_results();
    if (results.size() == 1 && (user->is(Op::apply) || user->is(Op::begin_apply)))
      complete_as(user->result(), results.front());
  }
}

void Leaves::require_differentiable(Type type, const SourceLocation& place) {
  if (const Type hidden = find_part(type, &Leaves::is_hidden)) {
    fail(place,
         fmt::format("cannot differentiate the type '{}'{}; use Float, Double, their SIMD types, "
                     "and structs, "
                     "enums, tuples and arrays of them",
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

Function* Leaves::walk(Type type, const SourceLocation& place) {
  Function*& function = walks_[type.text()];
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
    } else if (is_leaf(part) && is_vector(part)) {
      visit_lanes(builder, address, part, cursor);
    } else if (is_leaf(part)) {
      call_runtime(builder, fmt::format("clear{}", part.name()), {address},
                   {part.elements().begin(), part.elements().end()});
    } else if (part.kind() == TypeKind::Box) {
      visit_content(builder, address, part, *walk(parts(part).front(), place), cursor);
    } else if (enumeration(part)) {
      std::vector<const Function*> walks;
      for (const Type payload : parts(part))
        walks.push_back(has_any(payload) ? walk(payload, place) : nullptr);
      visit_payload(builder, address, *enumeration(part), walks, cursor);
    } else if (is_named(part, kContainers)) {
      const Type element = part.elements().front();
      Value* closure = walk_closure(builder, element, place);
      call_runtime(builder, fmt::format("visit_{}", part.name()), {address, cursor, closure},
                   {element});
      builder.destroy_value(closure);
    } else if (is_named(part, kViews) && !structure(part)) {
      fail(place,
           fmt::format("cannot differentiate this use of '{}'; make an Array of it", part.text()));
    } else {
      const std::vector<Type> fields = parts(part);
      for (size_t index = fields.size(); index-- > 0;) {
        pending.emplace_back(project(builder, address, part, index), fields[index]);
      }
    }
  }
  return_nothing(builder);
  return function;
}

Value* Leaves::walk_closure(Builder& builder, Type type, const SourceLocation& place) {
  return make_closure(builder, *walk(type, place), {},
                      fmt::format("@callee_guaranteed @substituted <τ_0_0> (@inout τ_0_0, @inout "
                                  "_Cursor) -> () for <{}>",
                                  type.text()));
}

void Leaves::clear(Builder& builder, Value* address, const SourceLocation& place) {
  const Type type = address->type.object();
  if (!has_any(type)) return;
  if (is_numeric(type) && is_leaf(type)) {
    builder.emit("store %0 to [trivial] %1", {zero_of(builder, type), address});
  } else {
    call(builder, *clearing(type, place), {address});
  }
}

Function* Leaves::clearing(Type type, const SourceLocation& place) {
  Function*& function = clearings_[type.text()];
  if (function) return function;
  function = declare(module_, "clear", {.parameters = {{Convention::Inout, type}}});
  Value* address = begin_body(*function).front();
  Builder builder = Builder::at_end(function->entry());
  Value* cursor = allocate(builder, module_.types.get("_Cursor"));
  builder.emit("store %0 to [init] %1", {call_runtime(builder, "clearing_cursor", {}), cursor});
  call(builder, *walk(type, place), {address, cursor});
  destroy_at(builder, cursor);
  deallocate(builder, cursor);
  return_nothing(builder);
  return function;
}

void Leaves::copy_all_but_leaves(Builder& builder, Value* model, Value* target,
                                 const SourceLocation& place) {
  std::vector<std::tuple<Value*, Value*, Type>> pending = {{model, target, model->type.object()}};
  while (!pending.empty()) {
    const auto [from, to, type] = pending.back();
    pending.pop_back();
    if (!has_any(type)) {
      builder.emit("copy_addr %0 to %1", {from, to});
    } else if (enumeration(type) || (is_named(type, kContainers) && has_other_parts(type))) {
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
