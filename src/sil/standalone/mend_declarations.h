#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace whittle::sil {

/// What the declarations say of names. Each is given with its enclosing types: `Outer.Inner.run`.
struct DeclaredNames {
  /// `class`, `struct`, …, for each type whose context is the module or another such type.
  std::map<std::string, std::string, std::less<>> type_keywords;
  std::set<std::string, std::less<>> open_classes;
  /// Methods, initializers and subscripts, once for each overload.
  std::multiset<std::string, std::less<>> callables;
};

/// The types behind opaque results, by the name of the function or property; empty if overloaded.
using OpaqueResultTypes = std::map<std::string, std::string, std::less<>>;

/// Mends the imports and Swift declarations that open a SIL file, and fills `names`.
///
/// They are printed after the compiler has expanded lazy properties, wrappers and the like, yet
/// still with the sugar, which it would expand again. All code is in the SIL functions, so the
/// declarations need only give each type its layout, members and conformances.
std::string mend_declarations(std::string_view printed, const OpaqueResultTypes& opaque_results,
                              DeclaredNames& names);

}  // namespace whittle::sil
