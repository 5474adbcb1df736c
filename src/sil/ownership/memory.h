#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sil/ir/function.h"

/// What instructions do with addresses.
namespace whittle::sil {

/// Whether the user's result is the same address or one inside it.
bool projects_address(Use use);

/// Whether the result is the address of a field of a struct or a tuple.
inline bool is_field_address(const Instruction& instruction) {
  return instruction.is(Op::struct_element_addr) || instruction.is(Op::tuple_element_addr);
}

enum class Access : uint8_t {
  None,
  Read,
  Write,   ///< Initializes, assigns, takes, destroys or frees.
  Escape,  ///< Anything may happen, also later.
};

/// For a use of an address that does not project it.
Access address_access(Use use);

/// An address as a base and the fields that lead into it.
struct AccessPath {
  explicit AccessPath(Value* address);
  /// For two paths with one base: whether one is known to hold the other.
  bool contains_or_is_in(const AccessPath& other) const;
  /// For two paths with one base: whether they lead to different fields.
  bool is_disjoint_from(const AccessPath& other) const;

  Value* base = nullptr;                 ///< The first address that is no projection.
  std::vector<std::string_view> fields;  ///< Outermost first, up to the first inexact projection.
  bool is_exact = true;                  ///< False past an index or a cast.
};

/// How the function receives `value`, if it is an argument.
std::optional<Convention> convention_of(const Value* value);

/// Whether all that can reach the memory at an access path's base goes through its uses.
bool is_private_memory(const Value* base);

/// The uses of `address` and its projections that write or escape.
std::vector<Use> writes_through(Value* address);

}  // namespace whittle::sil
