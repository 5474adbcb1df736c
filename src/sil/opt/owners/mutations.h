#pragma once

#include <functional>
#include <vector>

#include "sil/opt/owners/places.h"

namespace whittle::sil::owners {

/// A container in a value.
struct Part {
  Steps steps;
  Type type;
};

/// A part of a function's argument that it mutates, in place or in a copy that it could do without.
struct Demand {
  uint32_t argument = 0;
  Part part;
};

/// An operand of a call or a `yield` that copies a buffer unless it is the sole owner.
struct Mutation {
  enum class Kind : uint8_t {
    InPlace,   ///< The operand is `inout`.
    Consumed,  ///< The callee owns it.
    Borrowed,  ///< The callee copies it, and must be changed to own it.
  };

  Use use;
  Kind kind = Kind::InPlace;
  std::vector<Part> parts;
  Function* callee = nullptr;  ///< Null for the library's and for an unknown one.
};

using DemandsOf = std::function<const std::vector<Demand>&(Function&)>;

/// In the order of dominance.
std::vector<Mutation> find_mutations(Function& function, const DemandsOf& demands_of);

}  // namespace whittle::sil::owners
