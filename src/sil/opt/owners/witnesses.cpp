#include "sil/opt/owners/witnesses.h"

#include <algorithm>

#include "sil/ir/hidden_types.h"
#include "sil/ir/scan.h"
#include "sil/ir/standard_types.h"

namespace whittle::sil::owners {
namespace {

constexpr size_t kMaxTypes = 64;

/// Standard types that hold no more than values of their generic arguments.
// clang-format off
constexpr std::string_view kPlainTypes[] = {
    "Array", "ArraySlice", "ContiguousArray", "Dictionary", "Dictionary.Index", "Dictionary.Keys",
    "Dictionary.Values", "Dictionary.Iterator", "Set", "Set.Index", "Set.Iterator", "String",
    "String.Index", "String.Iterator", "String.UTF8View", "String.UnicodeScalarView", "Substring",
    "Character", "Unicode.Scalar", "StaticString", "DefaultStringInterpolation", "Optional",
    "Range", "ClosedRange", "PartialRangeFrom", "PartialRangeUpTo", "PartialRangeThrough",
    "StrideTo", "StrideToIterator", "StrideThrough", "StrideThroughIterator", "IndexingIterator",
    "EnumeratedSequence", "EnumeratedSequence.Iterator", "ReversedCollection",
    "ReversedCollection.Iterator", "Repeated", "Hasher", "Never", "Builtin.Word", "Builtin.Int1",
    "Builtin.IntLiteral",
};
// clang-format on

bool is_plain_standard_type(std::string_view name) {
  return !standard_scalar_storage(name).empty() || std::ranges::count(kPlainTypes, name) > 0;
}

std::string_view last_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace

Witnesses::Witnesses(Module& module) : module_(module) {
  constexpr std::string_view kStart = "sil_witness_table ";
  for (const Module::Item& item : module.items) {
    for (size_t at = item.text.find(kStart); at != npos; at = item.text.find(kStart, at + 1)) {
      const std::string_view table = item.text.substr(at, item.text.find("\n}", at) - at);
      const std::string_view head = table.substr(0, table.find('\n'));
      const size_t colon = find_outside(head, ": ");
      if (colon == npos || head.ends_with(" module Swift {")) continue;
      const std::string_view protocol = name_at(head, colon + 2);
      // Coding takes an encoder or a decoder, which is no plain value.
      if (module.types.declaration(protocol) || protocol == "Encodable" || protocol == "Decodable")
        continue;
      conformances_.push_back(read_conformance(head.substr(0, colon), table));
    }
  }
}

Witnesses::Conformance Witnesses::read_conformance(std::string_view type,
                                                   std::string_view table) const {
  Conformance conformance = {.type = type};
  while (!table.empty()) {
    std::string_view line = trim(table.substr(0, table.find('\n')));
    table.remove_prefix(std::min(table.find('\n'), table.size() - 1) + 1);
    if (consume(line, "associated_type ")) {
      conformance.associated_types.push_back(
          module_.types.get(trim(line.substr(line.find(':') + 1))));
    } else if (consume(line, "method ") && line.find(": @") != npos) {
      // A function that is missing is one that nothing is known of.
      conformance.witnesses.push_back(module_.find_function(name_at(line, line.rfind(": @") + 3)));
    }
  }
  return conformance;
}

bool Witnesses::collect(Type type, const Function& function,
                        std::span<const std::string_view> generic_names,
                        std::vector<Function*>& found) const {
  if (mentions_hidden_type(type, function)) return false;
  std::vector<Type> types = {type};
  for (size_t next = 0; next < types.size(); ++next) {
    const Type current = types[next];
    if (std::ranges::count(generic_names, name_at(current.text(), 0)) > 0) continue;
    std::vector<Type> parts(current.elements().begin(), current.elements().end());
    if (current.kind() != TypeKind::Tuple) {
      const std::string_view name = current.name();
      if (current.kind() != TypeKind::Nominal || next > kMaxTypes) return false;
      if (const Declaration* declared = module_.types.declaration(name)) {
        const bool is_value = declared->kind == Declaration::Kind::Struct ||
                              declared->kind == Declaration::Kind::Enum;
        if (!is_value || declared->is_noncopyable) return false;
        std::ranges::copy(module_.types.field_types(current), std::back_inserter(parts));
      } else if (module_.types.is_declared(name) || !is_plain_standard_type(name)) {
        return false;
      }
      for (const Conformance& conformance : conformances_) {
        if (!mentions(conformance.type, last_name(name))) continue;
        std::ranges::copy(conformance.witnesses, std::back_inserter(found));
        std::ranges::copy(conformance.associated_types, std::back_inserter(parts));
      }
    }
    for (const Type part : parts) {
      if (std::ranges::count(types, part) == 0) types.push_back(part);
    }
  }
  return true;
}

}  // namespace whittle::sil::owners
