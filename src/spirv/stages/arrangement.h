#pragma once

#include <optional>

#include "spirv/stages/boundary.h"

namespace whittle::spirv {

/// Lanes of the outputs that become one scalar or vector.
struct Bundle {
  uint32_t location = 0;
  uint32_t component = 0;
  std::vector<uint32_t> lanes;
};

/// A part of the outputs that becomes a variable as it is.
struct Piece {
  uint32_t part;
  uint32_t location;
};

/// The variables that take the place of the dissolved ones.
struct Arrangement {
  std::vector<Bundle> bundles;
  std::vector<Piece> pieces;
};

/// Each vector keeps its location, and closes up to its needed lanes.
///
///   vec4 at 3, of which y and w are needed   =>   vec2 at 3
Arrangement arrange_in_place(const Boundary& boundary);

/// Fills locations from zero on with lanes that can share them. None if that saves no location and
/// does not lower the highest.
///
///   vec3 at 0, vec3 at 1, vec2 at 4   =>   vec4 at 0, vec4 at 1
///
/// Each location is one whole vector, with no Component decoration, since some translators lack
/// that.
std::optional<Arrangement> arrange_packed(const Boundary& boundary);

}  // namespace whittle::spirv
