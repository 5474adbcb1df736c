#include "sil/replace/witness_tables.h"

#include <algorithm>
#include <map>

#include "sil/ir/scan.h"

namespace whittle::sil {
namespace {

/// The text does not tell overloads apart, and loses a conformance's conditions.
bool has_readable_entries(const TableText& table) {
  std::set<std::string_view> methods;
  return std::ranges::all_of(table.entries, [&](std::string_view entry) {
    const std::string_view method = method_of_entry(entry);
    return method.empty() ? !entry.starts_with("conditional_conformance ")
                          : methods.insert(method).second;
  });
}

/// `Inner` for `<T> Outer<T>.Inner: P module main {`.
std::string_view conforming_name(const TableText& table) {
  std::string_view type = table.conformance();
  if (type.starts_with('<')) take_group(type);
  type = type.substr(0, find_outside(type, ":"));
  for (size_t dot = 0; (dot = find_outside(type, ".")) != npos;) type.remove_prefix(dot + 1);
  return name_at(type, 0);
}

}  // namespace

std::vector<TableText> readable_witness_tables(const Module& module) {
  std::vector<TableText> tables;
  for (const Module::Item& item : module.items)
    std::ranges::move(read_tables(item.text), std::back_inserter(tables));
  // A table names its protocol without the enclosing types, so two may look alike.
  std::map<std::string_view, int> counts;
  for (const TableText& table : tables) ++counts[table.conformance()];
  std::erase_if(tables, [&](const TableText& table) {
    return table.is_vtable() || counts[table.conformance()] > 1 || !has_readable_entries(table);
  });
  return tables;
}

Names witnesses_for(const Module& module, const std::vector<TableText>& tables,
                    const Names& functions) {
  Names witnesses;
  for (const TableText& table : tables) {
    const auto names_type = [&, type = conforming_name(table)](const std::string& name) {
      const Function* function = module.find_function(name);
      return function && mentions(function->text, type);
    };
    if (std::ranges::none_of(functions, names_type)) continue;
    for (const std::string_view entry : table.entries) {
      if (!function_of_entry(entry).empty()) witnesses.emplace(function_of_entry(entry));
    }
  }
  return witnesses;
}

}  // namespace whittle::sil
