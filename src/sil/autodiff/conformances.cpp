#include "sil/autodiff/conformances.h"

#include <algorithm>

#include <fmt/core.h>

#include "sil/autodiff/substitution.h"
#include "sil/ir/scan.h"
#include "sil/ir/standard_types.h"
#include "sil/text/lines.h"

namespace whittle::sil::autodiff {
namespace {

/// An associated type may be defined by others, without end.
constexpr size_t kMaxAssociationDepth = 64;

struct StandardMember {
  std::string_view owners;
  std::string_view names;
  std::string_view type;  ///< `A` and `B` are the owner's generic arguments.
};

// clang-format off
/// The tables of the standard library's conformances are not in the module. The first match counts.
constexpr StandardMember kStandardMembers[] = {
    {"Array ArraySlice", "Element ArrayLiteralElement", "A"},
    {"Array ArraySlice", "Index", "Int"},
    {"Array ArraySlice", "Indices", "Range<Int>"},
    {"Array ArraySlice", "SubSequence", "ArraySlice<A>"},
    {"Array ArraySlice Range ClosedRange Slice", "Iterator", "IndexingIterator<Self>"},
    {"Range ClosedRange StrideTo StrideThrough", "Element", "A"},
    {"Range ClosedRange", "Bound", "A"},
    {"Range", "Index", "A"},
    {"Range", "Indices SubSequence", "Self"},
    {"StrideTo", "Iterator", "StrideToIterator<A>"},
    {"StrideThrough", "Iterator", "StrideThroughIterator<A>"},
    {"IndexingIterator ReversedCollection Slice", "Element", "A.Element"},
    {"ReversedCollection", "Iterator", "ReversedCollection<A>.Iterator"},
    {"Zip2Sequence", "Element", "(A.Element, B.Element)"},
    {"Zip2Sequence", "Iterator", "Zip2Sequence<A, B>.Iterator"},
    {"EnumeratedSequence", "Element", "(offset: Int, element: A.Element)"},
    {"EnumeratedSequence", "Iterator", "EnumeratedSequence<A>.Iterator"},
    {"Float Double", "Magnitude Stride FloatLiteralType", "Self"},
    {"Float Double", "IntegerLiteralType", "Int64"},
    {"Float Double", "Exponent", "Int"},
    {"Float Double", "RawExponent", "UInt"},
    {"Float", "RawSignificand", "UInt32"},
    {"Double", "RawSignificand", "UInt64"},
    {"Float", "SIMDMaskScalar", "Int32"},
    {"Double", "SIMDMaskScalar", "Int64"},
    {"Int Int32 Int64", "SIMDMaskScalar", "Self"},
    {"Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64", "IntegerLiteralType", "Self"},
    {"Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64", "Stride", "Int"},
    {"Int UInt", "Magnitude", "UInt"},
    {"Float Double SIMD2 SIMD3 SIMD4 SIMD8 SIMD16 SIMD32 SIMD64", "TangentVector", "Self"},
    {"Array", "TangentVector", "Array<A.TangentVector>.DifferentiableView"},
    {"Optional", "TangentVector", "Optional<A>.TangentVector"},
    {"SIMD2 SIMD3 SIMD4 SIMD8 SIMD16 SIMD32 SIMD64", "Scalar ArrayLiteralElement", "A"}};
// clang-format on

/// Empty if the member is not known.
std::string standard_member(Type type, std::string_view name) {
  for (const auto& [owners, names, member] : kStandardMembers) {
    if (mentions(names, name) && type.name().find('.') == npos && mentions(owners, type.name()))
      return std::string(member);
  }
  const bool is_storage = name.starts_with("SIMD") && name.ends_with("Storage");
  if (is_storage && !standard_scalar_storage(type.text()).empty())
    return fmt::format("{}.{}", type.text(), name);
  if (name == "MaskStorage" && type.name().starts_with("SIMD"))
    return fmt::format("{}<A.SIMDMaskScalar>", type.name());
  return {};
}

bool bind(Type pattern, Type type, std::span<const std::string_view> names,
          std::vector<Type>& bound) {
  const auto name = std::ranges::find(names, pattern.text());
  if (name != names.end()) {
    Type& slot = bound[name - names.begin()];
    return !slot ? static_cast<bool>(slot = type) : slot == type;
  }
  if (pattern.elements().empty()) return pattern == type;
  const auto binds = [&](Type left, Type right) { return bind(left, right, names, bound); };
  return pattern.name() == type.name() &&
         std::ranges::equal(pattern.elements(), type.elements(), binds);
}

}  // namespace

std::string_view declared_type_of(const Instruction& method) {
  const std::string_view rest = method.syntax.substr(method.syntax.find('#'));
  const size_t start = find_outside(rest, " : ");
  const size_t end = rest.rfind(" : ");
  return start < end ? trim(rest.substr(start + 2, end - start - 2)) : std::string_view();
}

Conformances::Conformances(Module& module) : module_(module) {
  for (const Module::Item& item : module.items) {
    if (item.function || item.text.find("sil_witness_table ") == npos) continue;
    bool is_in_table = false;
    for (Lines lines(item.text); lines.advance();) {
      std::string_view code = lines.code();
      if (consume(code, "sil_witness_table ") && code.ends_with('{')) {
        read_header(code);
        is_in_table = true;
      } else if (code.starts_with('}')) {
        is_in_table = false;
      } else if (is_in_table) {
        read_entry(code);
      }
    }
  }
}

/// `hidden <T where T : Equatable> Pair<T>: Equatable module main {`
void Conformances::read_header(std::string_view code) {
  const bool is_own = !consume(code, "public_external ") && !consume(code, "shared ");
  for (const std::string_view word : {"hidden ", "private ", "package ", "public "})
    consume(code, word);
  while (code.starts_with('[')) take_group(code);
  const std::vector<std::string_view> names = take_generic_names(code, module_.types);
  tables_.push_back(
      {module_.types.get(trim(code.substr(0, find_outside(code, ":")))), names, is_own});
}

void Conformances::read_entry(std::string_view code) {
  const bool is_type = consume(code, "associated_type ");
  if (!is_type && !consume(code, "method #")) return;
  const size_t colon = find_outside(code, ":");
  if (colon == npos) return;
  const std::string_view name = trim(code.substr(0, colon));
  if (is_type) {
    tables_.back().associated_types.emplace_back(name, trim(code.substr(colon + 1)));
  } else if (const size_t symbol = code.rfind(": @"); symbol != npos && tables_.back().is_own) {
    const size_t start = std::min(colon + 1, symbol);
    tables_.back().methods.push_back(
        {name, trim(code.substr(start, symbol - start)), name_at(code, symbol + 3)});
  }
}

std::optional<std::vector<Type>> Conformances::match(const Table& table, Type type) const {
  // Of two types with one name, the table may be the other's.
  if (module_.types.is_declared(type.name()) && !module_.types.declaration(type.name()))
    return std::nullopt;
  std::vector<Type> bound(table.generic_names.size());
  if (!bind(table.pattern, type, table.generic_names, bound)) return std::nullopt;
  return std::ranges::count(bound, Type()) == 0 ? std::optional(bound) : std::nullopt;
}

Type Conformances::associated_type(Type type, std::string_view name) {
  const Type found = ++depth_ <= kMaxAssociationDepth ? find_associated_type(type, name) : Type();
  --depth_;
  return found;
}

Type Conformances::find_associated_type(Type type, std::string_view name) {
  for (const Table& table : tables_) {
    const auto entry = std::ranges::find_if(table.associated_types,
                                            [&](const auto& each) { return each.first == name; });
    if (entry == table.associated_types.end()) continue;
    if (const auto bound = match(table, type))
      return Substitution(*this, table.generic_names, *bound)(module_.types.get(entry->second));
  }
  if (name == "TangentVector" && type.name() == "Optional.TangentVector") return type;
  if (name == "TangentVector" && type.name() == "Array.DifferentiableView")
    return associated_type(module_.types.get(type.text().substr(0, type.text().rfind('.'))), name);
  if (type.kind() != TypeKind::Nominal || module_.types.is_declared(type.name())) return {};
  std::vector<std::string_view> names = {"Self", "A", "B"};
  std::vector<Type> types = {type};
  std::ranges::copy(type.elements(), std::back_inserter(types));
  types.resize(names.size());
  return Substitution(*this, names, types)(module_.types.get(standard_member(type, name)));
}

std::optional<GenericCall> Conformances::find_witness(std::string_view requirement,
                                                      std::string_view declared_type,
                                                      const std::vector<Type>& types) const {
  std::vector<std::pair<const Method*, std::vector<Type>>> found;
  for (const Table& table : tables_) {
    const auto bound = match(table, types.front());
    for (const Method& method : table.methods) {
      if (bound && method.requirement == requirement) found.emplace_back(&method, *bound);
    }
  }
  if (found.size() > 1)
    std::erase_if(found, [&](auto& each) { return each.first->declared_type != declared_type; });
  if (found.size() != 1) return std::nullopt;

  GenericCall witness{module_.find_function(found.front().first->witness), found.front().second};
  if (!witness.function) return std::nullopt;
  witness.types.insert(witness.types.end(), types.begin() + 1, types.end());
  const size_t count = witness.function->signature().generic_names.size();
  // Constraints may fix all parameters. And a class's witness may take `Self` as one more.
  if (count == 0) witness.types.clear();
  if (count == witness.types.size() + 1) witness.types.insert(witness.types.begin(), types.front());
  return count == witness.types.size() ? std::optional(witness) : std::nullopt;
}

bool Conformances::has_witness(std::string_view requirement, Type type) const {
  return std::ranges::any_of(tables_, [&](const Table& table) {
    return table.pattern.name() == type.name() &&
           std::ranges::count(table.methods, requirement, &Method::requirement) > 0;
  });
}

std::vector<std::string_view> Conformances::requirements_met_by(std::string_view function) const {
  std::vector<std::string_view> requirements;
  for (const Table& table : tables_) {
    for (const Method& method : table.methods) {
      if (method.witness == function) requirements.push_back(method.requirement);
    }
  }
  return requirements;
}

}  // namespace whittle::sil::autodiff
