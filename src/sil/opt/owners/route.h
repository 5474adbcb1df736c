#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sil/opt/owners/effects.h"

namespace whittle::sil::owners {

/// How new code can get at a place.
struct Route {
  Place place;
  /// If the place is an enum around the container: an `enum` instruction for a case without one.
  std::string empty_case;
  /// An open access that holds the place, from which `depth` of its steps are already taken.
  Value* access = nullptr;
  size_t depth = 0;
  /// Otherwise the objects to read in turn: each has the next, or the place, as a property.
  std::vector<Place> objects;
  /// A live object or box that comes before the first of them.
  Value* start = nullptr;
};

/// Gives nothing if the place cannot be written before `position`: a scope that is open there
/// forbids it, or what names the place is gone. The scopes of `ending` are taken to be closed.
std::optional<Route> find_route(Effects& effects, const Place& place, Instruction* position,
                                const std::vector<Value*>& ending);

}  // namespace whittle::sil::owners
