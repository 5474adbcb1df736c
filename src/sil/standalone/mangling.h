#pragma once

#include <span>
#include <string>
#include <string_view>

namespace whittle::sil {

struct NamedContext {
  std::string_view name;
  std::string_view keyword;  ///< `class`, `actor`, `struct` or `enum`; empty for the module.
};

/// Swift's symbol prefix for a type: `$s4main10LinkedListV0C4NodeC`. `path` starts with the module.
/// Gives nothing if a name is repeated or is not plain ASCII.
std::string mangle_type(std::span<const NamedContext> path);

/// Whether the symbol has the mark of a private or a local declaration: `LL`, `L_` or `L0_`.
bool may_be_file_bound(std::string_view symbol);

}  // namespace whittle::sil
