#include "sil/lint/walk/names.h"

#include <algorithm>
#include <string>

#include "sil/ir/scan.h"

namespace whittle::sil::lint {

LibraryName::LibraryName(std::string_view name) {
  consume(name, "static ");
  name = name.substr(0, name.find_first_of("( "));
  if (name.ends_with('>')) name = name.substr(0, name.rfind('<'));
  size_t dot = name.rfind('.');
  const std::string_view last = name.substr(dot + 1);
  if (last == "getter" || last == "setter" || last == "modify" || last == "read")
    dot = name.rfind('.', dot - 1);
  method = name.substr(dot + 1);
  if (dot != npos) type = name.substr(0, std::min(dot, name.find('<')));
}

bool LibraryName::is_any(std::initializer_list<std::string_view> methods) const {
  return std::ranges::count(methods, method) > 0;
}

bool LibraryName::starts_with_any(std::initializer_list<std::string_view> starts) const {
  return std::ranges::any_of(starts, [&](auto start) { return method.starts_with(start); });
}

bool LibraryName::mutates_a_copy() const {
  return is_any({"+", "appending", "union", "merging", "subtracting", "symmetricDifference"});
}

bool symbol_names(std::string_view symbol, std::string_view name) {
  return symbol.find(std::to_string(name.size()).append(name)) != npos;
}

bool is_closure(std::string_view symbol) {
  // A specialization's symbol goes on with that of the closure which it has built in.
  symbol = symbol.substr(0, symbol.find('$', 1));
  // The mark of a closure is `fU`, its number if it is not the first, and `_`.
  for (size_t at = symbol.find("fU"); at != npos; at = symbol.find("fU", at + 1)) {
    const size_t end = symbol.find_first_not_of("0123456789", at + 2);
    if (end != npos && symbol[end] == '_') return true;
  }
  return false;
}

bool has_specialized_closure(std::string_view symbol) {
  // `Tf` marks a specialized signature, and 1 is the number of the pass for closures.
  return symbol.find("Tf1") != npos;
}

}  // namespace whittle::sil::lint
