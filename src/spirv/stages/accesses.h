#pragma once

#include "spirv/stages/varyings.h"

namespace whittle::spirv {

/// A load, store or InterpolateAt instruction on a varying, an output's initializer, or an extract
/// from a load of all vertices.
struct VaryingAccess {
  Id id;  ///< For an initializer, the variable.
  uint32_t part = 0;
  Id vertex = {};  ///< The index into the array of vertices, if there is one.
  /// The indices that go on from `part`: one that picks a lane, or any in a part that stays whole.
  IdList rest = {};
  Id stored = {};  ///< None unless it writes.
  /// Accesses with the same number run together, and nothing between them shows outputs to others.
  uint32_t stretch = 0;
  /// It reaches the same lanes of one vertex whenever it runs.
  bool is_exact = true;
  /// The lanes that it may reach.
  uint32_t first_lane = 0;
  uint32_t end_lane = 0;

  auto lanes() const { return std::views::iota(first_lane, end_lane); }
};

struct VaryingUses {
  std::vector<VaryingAccess> accesses;  ///< In the order of the code.
  IdList pointers;                      ///< The chains and copies that lead into the variables.
  IdList dismantled_loads;              ///< Of all vertices. Their users are among the accesses.
};

/// Also notes in `side` which lanes are read, which parts must stay whole and which variables are
/// opaque.
VaryingUses find_uses(Varyings& side);

}  // namespace whittle::spirv
