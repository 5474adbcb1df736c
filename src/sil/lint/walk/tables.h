#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

namespace whittle::sil::lint {

/// A row of a small constant table.
template <typename Value>
using Named = std::pair<std::string_view, Value>;

/// Null if no row has the name.
template <typename Value, size_t kRows>
constexpr const Value* look_up(const Named<Value> (&table)[kRows], std::string_view name) {
  const auto row = std::ranges::find(table, name, &Named<Value>::first);
  return row == std::end(table) ? nullptr : &row->second;
}

}  // namespace whittle::sil::lint
