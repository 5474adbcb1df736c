#pragma once

#include <vector>

#include "sil/opt/owners/mutations.h"
#include "sil/opt/owners/route.h"

namespace whittle::sil::owners {

/// What must go before `position` for one container to have a sole owner.
struct Release {
  Instruction* position = nullptr;
  Type container;
  std::vector<Value*> values;  ///< Copies and scopes to end, innermost first.
  std::vector<Route> places;   ///< To empty.
};

struct Plan {
  std::vector<Release> releases;
  /// The `Borrowed` mutations that are to take over their operand.
  std::vector<Mutation> handovers;
  /// What callers gain from being the sole owner of.
  std::vector<Demand> demands;
};

/// Changes nothing. A mutation gets a release only if all the owners that are known can go.
Plan plan_releases(Effects& effects, const std::vector<Mutation>& mutations);

}  // namespace whittle::sil::owners
