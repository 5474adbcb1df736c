#pragma once

#include "spirv/stages/accesses.h"

namespace whittle::spirv {

/// Where one lane of a varying is to be found from now on: in a variable, as a constant, or
/// nowhere.
struct Home {
  Id variable;
  /// The part that the variable holds, and the leaf in that. Both are `kNoIndex` for a new scalar
  /// or vector.
  uint32_t base = kNoIndex;
  uint32_t leaf = kNoIndex;
  uint32_t lane = 0;  ///< Within its vector.
  Id constant = {};
};

/// By lane.
using Homes = std::vector<Home>;

/// Puts the lanes of `part` into a variable that holds just that part.
void house_part(const Varyings& side, uint32_t part, Id variable, Homes& homes);

/// Makes an access that reads get its lanes from their homes. One that has none is undefined.
void redirect_read(const Varyings& side, const VaryingAccess& access, const Homes& homes);

/// Adds stores that put the lanes of an access into their homes, and leaves the access itself.
/// Returns false, and adds none, if it already does that.
bool repeat_store(const Varyings& side, const VaryingAccess& access, const Homes& homes);

}  // namespace whittle::spirv
