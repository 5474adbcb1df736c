#include "sil/autodiff/bridges.h"

#include <algorithm>

#include <fmt/format.h>

#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"

namespace whittle::sil::autodiff {
namespace {

constexpr std::string_view kArrayTangent = "Array.DifferentiableView";
constexpr std::string_view kOptionalTangent = "Optional.TangentVector";

Value* field_address(Builder& builder, Value* whole, const Field& field, Type type) {
  Value* address = builder.value(
      fmt::format("struct_element_addr %0, #{}.`{}`", whole->type.name(), field.name), {whole});
  address->type = type.address();
  address->type_is_exact = true;
  return address;
}

[[noreturn]] void refuse_tangent(Type type, Type tangent, std::string_view reason,
                                 const SourceLocation& place) {
  fail(place, fmt::format("cannot use '{}' as the TangentVector of '{}': {}; each stored property "
                          "that is not @noDerivative needs its own TangentVector there, under the "
                          "same name",
                          tangent.text(), type.text(), reason));
}

}  // namespace

Bridges::Bridges(Module& module, Leaves& leaves) : module_(module), leaves_(leaves) {
  // The text does not show the library's two structs, which are frozen.
  module.types.declare({.name = std::string(kArrayTangent),
                        .generic_names = {"Element"},
                        .fields = {{"_base", "Array<Element>"}}});
  module.types.declare({.name = std::string(kOptionalTangent),
                        .generic_names = {"Wrapped"},
                        .fields = {{"value", "Optional<Wrapped.TangentVector>"}}});
}

Value* Bridges::closure(Builder& builder, Type type, Type tangent, const SourceLocation& place) {
  return make_closure(builder, *bridge(type, tangent, place), {},
                      fmt::format("@callee_guaranteed @substituted <τ_0_0, τ_0_1> (@inout τ_0_0, "
                                  "@inout τ_0_1, Bool) -> () for <{}, {}>",
                                  type.text(), tangent.text()));
}

Function* Bridges::bridge(Type type, Type tangent, const SourceLocation& place) {
  Function*& function = bridges_[{type.text(), tangent.text()}];
  if (function) return function;
  function = declare(module_, "bridge",
                     {.parameters = {{Convention::Inout, type},
                                     {Convention::Inout, tangent},
                                     {Convention::Unowned, module_.types.get("Bool")}}});
  const Values arguments = begin_body(*function);
  Builder builder = Builder::at_end(function->entry());
  connect(builder, {arguments[0], arguments[1]}, arguments[2], place);
  return_nothing(builder);
  return function;
}

void Bridges::connect(Builder& builder, Pair pair, Value* direction, const SourceLocation& place) {
  const Type type = pair.value->type.object();
  const Type tangent = pair.tangent->type.object();
  const std::string_view name = type.name();
  const bool is_array = name == "Array" && tangent.name() == kArrayTangent;
  if (type.kind() == TypeKind::Tuple) {
    for (size_t index = 0; index < type.elements().size(); ++index) {
      const std::string text = fmt::format("tuple_element_addr %0, {}", index);
      connect(builder, {builder.value(text, {pair.value}), builder.value(text, {pair.tangent})},
              direction, place);
    }
  } else if (name == kArrayTangent || name == kOptionalTangent) {
    const Field& content = module_.types.declaration(name)->fields.front();
    connect(
        builder,
        {field_address(builder, pair.value, content, leaves_.parts(type).front()), pair.tangent},
        direction, place);
  } else if (module_.types.declaration(name)) {
    for (const Pair part : pair_fields(builder, pair, place))
      connect(builder, part, direction, place);
  } else if (tangent != tangent_of(type)) {
    refuse_tangent(type, tangent, "the types differ", place);
  } else if (is_scalar(type) || name.starts_with("SIMD")) {
    call_runtime(builder, "bridge_number", {pair.value, pair.tangent, direction}, {type});
  } else if (is_array && is_scalar(type.elements().front())) {
    call_runtime(builder, "bridge_numbers", {pair.value, pair.tangent, direction},
                 {type.elements().front()});
  } else if (is_array || name == "Optional") {
    const Type element = type.elements().front();
    Value* each = closure(builder, element, tangent_of(element), place);
    call_runtime(builder, fmt::format("bridge_{}", name),
                 {pair.value, pair.tangent, direction, each}, {element});
    builder.destroy_value(each);
  } else {
    fail(place, fmt::format("cannot differentiate the type '{}'", type.text()));
  }
}

std::vector<Bridges::Pair> Bridges::pair_fields(Builder& builder, Pair whole,
                                                const SourceLocation& place) {
  const Type type = whole.value->type.object();
  const Type tangent = whole.tangent->type.object();
  const Declaration& declared = *module_.types.declaration(type.name());
  const Declaration* mirror = module_.types.declaration(tangent.name());
  if (declared.kind != Declaration::Kind::Struct || !mirror || mirror->kind != declared.kind)
    refuse_tangent(type, tangent, "they are not both structs of this module", place);

  const std::vector<Type> types = leaves_.parts(type);
  const std::vector<Type> tangents = leaves_.parts(tangent);
  std::vector<Pair> pairs;
  for (size_t index = 0; index < types.size(); ++index) {
    const Field& field = declared.fields[index];
    if (!leaves_.has_any(types[index])) continue;
    Value* part = field_address(builder, whole.value, field, types[index]);
    const std::string_view name = property_name(field, module_.types);
    // The tangent of a wrapped property is that of its value, not that of the wrapper.
    if (type != tangent && name != field.name) {
      const Declaration* wrapper = module_.types.declaration(part->type.name());
      const Field* stored = wrapper->field("wrappedValue");
      if (!stored) {
        fail(place, fmt::format("cannot differentiate by '{}.{}': the property wrapper '{}' does "
                                "not store its wrappedValue",
                                declared.name, name, wrapper->name));
      }
      part = field_address(builder, part, *stored,
                           leaves_.parts(types[index])[stored - wrapper->fields.data()]);
    }
    const Field* twin = mirror->field(type == tangent ? field.name : name);
    if (!twin) refuse_tangent(type, tangent, fmt::format("it stores no '{}'", name), place);
    pairs.push_back({part, field_address(builder, whole.tangent, *twin,
                                         tangents[twin - mirror->fields.data()])});
  }
  for (const Field& field : mirror->fields) {
    const bool has_twin = declared.field(field.name) || declared.field('_' + field.name);
    if (!has_twin && !leaves_.no_derivative().contains(*mirror, field))
      refuse_tangent(type, tangent, fmt::format("only it stores '{}'", field.name), place);
  }
  return pairs;
}

bool only_moves_tangents(const Function& function) {
  if (function.name == "whittle_to_tangent" || function.name == "whittle_from_tangent") return true;
  std::string_view member = function.display_name;
  if (!is_library(function) || !consume(member, "Array<A>.DifferentiableView")) return false;
  consume(member, "<>");
  consume(member, ".");
  constexpr std::string_view kMembers[] = {"init(_:)", "init(arrayLiteral:)", "base.getter",
                                           "base.setter", "subscript.getter"};
  const std::string home = defining_module(function.name);
  return std::ranges::count(kMembers, member) > 0 &&
         (home == "_Differentiation" || home == "WhittleDiff");
}

}  // namespace whittle::sil::autodiff
