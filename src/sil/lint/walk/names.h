#pragma once

#include <initializer_list>
#include <string_view>

/// What the names and the mangled symbols of functions tell.
namespace whittle::sil::lint {

/// A demangled name. `Array.append(contentsOf:)` has the type `Array` and the method `append`, and
/// `static String.+ infix(_:_:)` the method `+`. An accessor's method is like `subscript.getter`.
struct LibraryName {
  std::string_view type;
  std::string_view method;

  explicit LibraryName(std::string_view name);

  bool is_any(std::initializer_list<std::string_view> methods) const;
  bool starts_with_any(std::initializer_list<std::string_view> starts) const;
  /// Whether it is `+` or the like, which mutates a copy of its left side.
  bool mutates_a_copy() const;
};

/// Whether the symbol spells this name, as that of a method does.
bool symbol_names(std::string_view symbol, std::string_view name);
bool is_closure(std::string_view symbol);
/// Whether swiftc has built a closure into the function, which then no longer takes it.
bool has_specialized_closure(std::string_view symbol);

}  // namespace whittle::sil::lint
