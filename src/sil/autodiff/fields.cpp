#include "sil/autodiff/fields.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/autodiff/substitution.h"
#include "sil/autodiff/vectors.h"
#include "sil/ir/scan.h"
#include "sil/ir/standard_types.h"

namespace whittle::sil::autodiff {
namespace {

/// Ends the search in a declaration that contains itself.
constexpr size_t kMaxFieldDepth = 64;

/// Whether the function's generic parameters are as free as those of the type. Under a constraint
/// such as `T.Output == Double`, a field of the type `T.Output` is spelled `Double`.
bool is_unconstrained(const Function& function, Type type) {
  const std::string_view name = function.display_name;
  const bool is_own_member = name.starts_with(fmt::format("{}.", type.name())) &&
                             (name.ends_with(".getter") || name.find(".init(") != npos);
  return is_own_member || function.type.text().find("==") == npos;
}

}  // namespace

Fields::Fields(Module& module) : module_(module), conformances_(module) {
  for (Function* function : module.functions()) {
    if (function->has_body()) read(*function);
  }
}

void Fields::read(Function& function) {
  for (const Instruction* instruction : function.instructions()) {
    switch (instruction->op) {
      case Op::struct_extract:
      case Op::struct_element_addr:
      case Op::unchecked_enum_data:
      case Op::init_enum_data_addr:
      case Op::unchecked_take_enum_data_addr:
        note(function, *instruction->operand(), instruction->field(), *instruction->result());
        break;
      case Op::enum_:
        for (const Value* payload : instruction->operands())
          note(function, *instruction->result(), instruction->field(), *payload);
        break;
      case Op::switch_enum:
        for (size_t index = 0; const std::string_view name : instruction->case_names()) {
          for (const Value* payload : instruction->successors()[index++]->arguments())
            note(function, *instruction->operand(), name, *payload);
        }
        break;
      default: break;
    }
  }
}

void Fields::note(const Function& function, const Value& owner, std::string_view name,
                  const Value& field) {
  if (!field.type_is_exact) return;
  const Type type = owner.type.object();
  const std::vector<std::string_view>& parameters = function.signature().generic_names;
  if (std::ranges::none_of(parameters, [&](auto each) { return mentions(type.text(), each); })) {
    spelled_[{type.text(), name}] = field.type.object();
    return;
  }
  const auto is_own_parameter = [&](Type argument) {
    return std::ranges::count(parameters, argument.text()) > 0 &&
           std::ranges::count(type.elements(), argument) == 1;
  };
  if (std::ranges::all_of(type.elements(), is_own_parameter) && is_unconstrained(function, type))
    patterns_[{type.name(), name}] = {type, field.type.object()};
}

const Declaration* Fields::declared_as(Declaration::Kind kind, Type type) const {
  if (type.kind() != TypeKind::Nominal) return nullptr;
  const Declaration* declared = module_.types.declaration(type.name());
  return declared && declared->kind == kind && !declared->is_noncopyable ? declared : nullptr;
}

Type Fields::type_of(Type owner, const Declaration& declared, const Field& field) {
  if (field.type.empty()) return module_.types.get("()");
  if (const auto seen = spelled_.find({owner.text(), field.name}); seen != spelled_.end())
    return seen->second;
  std::vector<std::string_view> names;
  if (const auto seen = patterns_.find({owner.name(), field.name}); seen != patterns_.end()) {
    for (const Type parameter : seen->second.owner.elements()) names.push_back(parameter.text());
    return Substitution(conformances_, names, owner.elements())(seen->second.field);
  }
  if (declared.is_indirect) return {};
  names.assign(declared.generic_names.begin(), declared.generic_names.end());
  return Substitution(conformances_, names, owner.elements())(module_.types.get(field.type));
}

std::vector<Type> Fields::of(Type type) {
  const Declaration& declared = *module_.types.declaration(type.name());
  std::vector<Type> types;
  types.reserve(declared.fields.size());
  for (const Field& field : declared.fields)
    types.push_back(type_of(type.object(), declared, field));
  return types;
}

Type Fields::content_of(Type box) {
  std::string_view text = box.object().text();
  const std::vector<std::string_view> names = take_generic_names(text, module_.types);
  std::string_view content = trim(take_group(text));
  if (!consume(content, "var ")) consume(content, "let ");
  std::vector<Type> arguments;
  for (const std::string_view argument : split_list(names.empty() ? "" : take_group(text)))
    arguments.push_back(module_.types.get(argument));
  return Substitution(conformances_, names, arguments)(module_.types.get(content));
}

Triviality Fields::loadable_triviality(Type type, size_t depth) {
  if (!type || depth > kMaxFieldDepth) return Triviality::Unknown;
  if (type.function() || type.kind() == TypeKind::Box || type.kind() == TypeKind::Metatype ||
      declared_as(Declaration::Kind::Class, type)) {
    return type.triviality();
  }
  std::vector<Type> parts(type.elements().begin(), type.elements().end());
  if (declared_as(Declaration::Kind::Struct, type) || declared_as(Declaration::Kind::Enum, type)) {
    parts = of(type);
  } else if (module_.types.is_declared(type.name())) {
    return Triviality::Unknown;
  } else if (is_vector(type)) {
    parts.clear();
  } else if (type.kind() != TypeKind::Tuple && type.name() != "Optional" &&
             type.name() != "Range" && !is_simd(type)) {
    return standard_triviality(type.name());
  }
  Triviality whole = Triviality::Trivial;
  for (const Type part : parts) {
    const Triviality triviality = loadable_triviality(part, depth + 1);
    if (triviality == Triviality::Unknown) return triviality;
    if (triviality == Triviality::NonTrivial) whole = triviality;
  }
  if (type.triviality() == Triviality::Unknown) module_.types.learn(type, whole);
  return whole;
}

void Fields::learn_triviality_of(Type type) {
  if (type.object().triviality() == Triviality::Unknown) loadable_triviality(type.object(), 0);
}

bool Fields::is_loadable(Type type) {
  return loadable_triviality(type.object(), 0) != Triviality::Unknown;
}

}  // namespace whittle::sil::autodiff
