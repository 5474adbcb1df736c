#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "sil/opt/owners/effects.h"

namespace whittle::sil::owners {

/// A value or an address of the function at hand, and the way from it to a container.
struct Holder {
  Value* value = nullptr;
  Steps steps;
};

/// Where a container comes from, and so what may share its buffer.
struct Owners {
  /// The copies and scopes that it has gone through, the latest first. Some may have ended.
  std::vector<Holder> values;
  /// The places that it was copied from, and that still hold it.
  std::vector<Place> places;
  std::optional<Holder> parameter;
  /// It is the result of one of the `in_place` calls.
  bool is_updated_in_place = false;
  /// On every path, the places hold this container or none.
  bool is_certain = true;

  bool has_source() const { return !places.empty() || parameter || is_updated_in_place; }
};

/// Follows a container back from the point before `position`. There it is a part of `start`: of
/// an operand that `Places::detached` names, or else of the stack slot that is to be mutated.
Owners find_owners(Effects& effects, const Place& start, Instruction* position,
                   const std::unordered_set<const Instruction*>& in_place);

}  // namespace whittle::sil::owners
