#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "sil/ir/module.h"
#include "sil/lint/walk/heap.h"

namespace whittle::sil::lint {

/// One level of a call stack, as the source has it: a call that swiftc inlined is a level too.
struct Place {
  std::string_view function;  ///< Its symbol.
  std::string_view file;      ///< Empty unless it is one of the module's sources.
  uint32_t line = 0;
  uint32_t column = 0;
  bool is_implicit = false;  ///< The compiler wrote the code, as for a stored property's accessors.

  bool is_in_sources() const { return !file.empty(); }
  bool operator==(const Place&) const = default;
};

/// Outermost first.
using Stack = std::vector<Place>;

/// Reads the debug scopes of a module, which say what was inlined where.
class Places {
 public:
  /// `sources` outlive the places, which spell files as they do.
  Places(const Module& module, std::span<const std::string> sources);

  Stack stack_of(const Instruction& instruction) const;
  Stack stack_of(const Site& site) const;
  Place declaration_of(std::string_view symbol) const;
  /// Whether the instruction has more of a place than the function that it is in.
  bool is_placed(const Instruction& instruction) const;

 private:
  struct Scope {
    std::string_view location;  ///< From after `loc`.
    std::string_view function;
    uint32_t parent = 0;
    uint32_t inlined_at = 0;
  };

  void read_scope(std::string_view line);
  const Scope* scope(uint32_t id) const;
  std::string_view source_named(std::string_view literal) const;
  /// That of the scope, or of the nearest one around it that has a line.
  Place place_of(const Scope* inner) const;
  Place place_in(const Scope* scope, std::string_view location) const;

  std::vector<Scope> scopes_;
  boost::unordered_flat_map<std::string_view, uint32_t> function_scopes_;
  std::map<std::string, std::string_view> sources_;  ///< By canonical path.
  mutable boost::unordered_flat_map<std::string_view, std::string_view> sources_by_literal_;
};

}  // namespace whittle::sil::lint
