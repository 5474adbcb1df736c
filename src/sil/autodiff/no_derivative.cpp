#include "sil/autodiff/no_derivative.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "sil/ir/scan.h"
#include "sil/text/declarations.h"
#include "sil/text/lines.h"

namespace whittle::sil::autodiff {
namespace {

/// `Outer.Inner` from what follows `extension`, and `name` from what follows other keywords.
std::string declared_name(std::string_view rest) {
  std::string name(rest.substr(0, rest.find_first_of(" :<")));
  std::erase(name, '`');
  return name;
}

}  // namespace

std::string_view property_name(const Field& field, const TypeTable& types) {
  const Declaration* declared = types.declaration(field.type.substr(0, field.type.find('<')));
  const bool is_wrapped = declared && declared->is_property_wrapper && field.name.starts_with('_');
  return std::string_view(field.name).substr(is_wrapped ? 1 : 0);
}

NoDerivativeFields::NoDerivativeFields(Module& module) : types_(module.types) {
  for (const Module::Item& item : module.items) {
    if (item.function || !mentions(item.text, "noDerivative")) continue;
    // The column and the full name of each enclosing type.
    std::vector<std::pair<uint32_t, std::string>> owners;
    for (Lines lines(item.text); lines.advance();) {
      if (lines.code().empty()) continue;
      while (!owners.empty() && owners.back().first >= lines.column()) owners.pop_back();
      const DeclarationLine line(lines.code());
      std::string name = owners.empty() ? "" : owners.back().second + '.';
      name += declared_name(line.rest);
      if (line.declares_type() || line.keyword == "extension") {
        owners.emplace_back(lines.column(), std::move(name));
      } else if (line.has("@noDerivative") && !line.has("static")) {
        names_.insert(std::move(name));
      }
    }
  }
}

bool NoDerivativeFields::contains(const Declaration& owner, const Field& field) const {
  return !names_.empty() &&
         names_.contains(owner.name + '.' + std::string(property_name(field, types_)));
}

bool NoDerivativeFields::contains(const Value* part) const {
  const Instruction* source = names_.empty() ? nullptr : part->definition();
  if (!source) return false;
  const bool is_projection = source->is(Op::struct_extract) || source->is(Op::struct_element_addr);
  if (!is_projection && !source->is(Op::destructure_struct)) return false;
  const Declaration* owner = types_.declaration(source->operand()->type.name());
  if (!owner || part->index() >= owner->fields.size()) return false;
  const Field* field =
      is_projection ? owner->field(source->field()) : &owner->fields[part->index()];
  return field && contains(*owner, *field);
}

std::vector<Type> NoDerivativeFields::masked(const Declaration& owner,
                                             std::vector<Type> types) const {
  for (size_t index = 0; index < types.size(); ++index) {
    if (contains(owner, owner.fields[index])) types[index] = types_.get("Int");
  }
  return types;
}

bool has_no_derivative(const Function& function) {
  return function.has(R"(_semantics "autodiff.nonvarying")") &&
         std::ranges::count(function.signature().parameters, Convention::Inout,
                            &Parameter::convention) == 0;
}

}  // namespace whittle::sil::autodiff
